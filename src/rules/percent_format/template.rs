//! Reads the placeholders of a printf-style template, which may be several adjacent literals.

use crate::fix::{Reason, Skip};
use crate::rules::f_string::{Item, Reader, Template};
use crate::syntax::{Node, Part};

/// A width or a precision.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Absent,
    Fixed(u32),
    /// `*`: taken from the arguments.
    Starred,
}

/// `%(key)-8.3s`
pub struct Placeholder {
    pub key: Option<String>,
    pub flags: String,
    pub width: Count,
    pub precision: Count,
    pub conversion: char,
}

impl Placeholder {
    pub fn has_flag(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub fn has_star(&self) -> bool {
        self.width == Count::Starred || self.precision == Count::Starred
    }
}

pub fn parse(string: Node) -> Result<(Template, Vec<Placeholder>), Reason> {
    let mut reader = Reader::new(string);
    let mut placeholders = Vec::new();
    while let Some((part, character)) = reader.advance() {
        if character != Some('%') {
            reader.push(Item::Text(part));
        } else if reader.eat('%') {
            reader.push(Item::Text(Part::Char('%')));
        } else {
            placeholders.push(placeholder(&mut reader).ok_or(Skip::InvalidPlaceholder)?);
            reader.push(Item::Field);
        }
    }
    Ok((reader.finish(), placeholders))
}

/// Reads what follows a `%`.
fn placeholder(reader: &mut Reader) -> Option<Placeholder> {
    let key = if reader.eat('(') { Some(key(reader)?) } else { None };
    let flags = reader.take_while(|c| "-+ #0".contains(c));
    let width = count(reader)?;
    let mut precision = Count::Absent;
    if reader.eat('.') {
        precision = match count(reader)? {
            Count::Absent => Count::Fixed(0),
            given => given,
        };
    }
    // Python ignores C's length modifiers.
    reader.take(|c| "hlL".contains(c));
    let conversion = reader.take(|c| "diouxXeEfFgGcrsa".contains(c))?;
    Some(Placeholder { key, flags, width, precision, conversion })
}

/// A key may hold balanced parentheses.
fn key(reader: &mut Reader) -> Option<String> {
    let mut key = String::new();
    let mut depth = 0;
    loop {
        let next = reader.take(|_| true)?;
        match next {
            ')' if depth == 0 => return Some(key),
            ')' => depth -= 1,
            '(' => depth += 1,
            _ => {}
        }
        key.push(next);
    }
}

fn count(reader: &mut Reader) -> Option<Count> {
    if reader.eat('*') {
        return Some(Count::Starred);
    }
    let digits = reader.take_while(|c| c.is_ascii_digit());
    if digits.is_empty() {
        return Some(Count::Absent);
    }
    digits.parse().ok().map(Count::Fixed)
}
