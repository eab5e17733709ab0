//! Reads the placeholders of a `str.format` template, which may be several adjacent literals.

use crate::fix::{Reason, Skip};
use crate::rules::f_string::{Item, Reader, Template, string_key};
use crate::syntax::{Node, Part, is_keyword};

/// Which argument a placeholder shows.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Position(usize),
    Keyword(String),
}

pub enum Lookup {
    Attribute(String),
    Index(u64),
    /// Any index that is not all digits is a string, even `-1`.
    Item(String),
}

pub enum SpecPart {
    Text(String),
    Nested(Placeholder),
}

/// `{key.lookup[lookup]!conversion:spec}`
pub struct Placeholder {
    pub key: Key,
    pub lookups: Vec<Lookup>,
    pub conversion: Option<char>,
    pub spec: Vec<SpecPart>,
}

impl Placeholder {
    /// Whether it does no more than format its argument, by a fixed spec.
    pub fn is_simple(&self) -> bool {
        let is_fixed = self.spec.iter().all(|part| matches!(part, SpecPart::Text(_)));
        is_fixed && self.lookups.is_empty() && self.conversion.is_none()
    }

    /// `.name["key"]` for `{0.name[key]}`
    pub fn lookups_as_code(&self) -> Result<String, Reason> {
        self.lookups.iter().map(spell).collect()
    }
}

pub fn parse(string: Node) -> Result<(Template, Vec<Placeholder>), Reason> {
    let mut parser = Parser { reader: Reader::new(string), automatic: 0, has_numbers: false };
    let mut placeholders = Vec::new();
    while let Some((part, character)) = parser.reader.advance() {
        let item = match character {
            Some(brace @ ('{' | '}')) if parser.reader.eat(brace) => Item::Text(Part::Char(brace)),
            Some('{') => {
                placeholders.push(parser.placeholder(false)?);
                Item::Field
            }
            Some('}') => return Err(Skip::InvalidPlaceholder.into()),
            _ if may_be_named_brace(part) => return Err(Skip::NoFormatSpec.into()),
            _ => Item::Text(part),
        };
        parser.reader.push(item);
    }
    // "{} {0}"
    if parser.automatic > 0 && parser.has_numbers {
        return Err(Skip::InvalidPlaceholder.into());
    }
    Ok((Template { has_doubled_braces: true, ..parser.reader.finish() }, placeholders))
}

/// `format` takes `\N{LEFT CURLY BRACKET}` for a brace, and an f-string does not.
fn may_be_named_brace(part: Part) -> bool {
    matches!(part, Part::Escape(spelling, _) if spelling.to_uppercase().contains("CURLY BRACKET"))
}

struct Parser<'a> {
    reader: Reader<'a>,
    /// How many placeholders so far have had neither a number nor a name.
    automatic: usize,
    has_numbers: bool,
}

impl Parser<'_> {
    /// Reads what follows a `{`.
    fn placeholder(&mut self, is_nested: bool) -> Result<Placeholder, Reason> {
        let key = self.key()?;
        let mut lookups = Vec::new();
        while let Some(lookup) = self.lookup()? {
            lookups.push(lookup);
        }
        let mut conversion = None;
        if self.reader.eat('!') {
            conversion =
                Some(self.reader.take(|c| "rsa".contains(c)).ok_or(Skip::InvalidPlaceholder)?);
        }
        let spec = if self.reader.eat(':') { self.spec(is_nested)? } else { Vec::new() };
        if !self.reader.eat('}') {
            return Err(Skip::InvalidPlaceholder.into());
        }
        Ok(Placeholder { key, lookups, conversion, spec })
    }

    fn name(&mut self) -> String {
        self.reader.take_while(|c| !".[!:{}".contains(c))
    }

    fn key(&mut self) -> Result<Key, Reason> {
        let name = self.name();
        if name.is_empty() {
            self.automatic += 1;
            return Ok(Key::Position(self.automatic - 1));
        }
        let Some(number) = as_number(&name)? else {
            return Ok(Key::Keyword(name));
        };
        self.has_numbers = true;
        Ok(Key::Position(number as usize))
    }

    fn lookup(&mut self) -> Result<Option<Lookup>, Reason> {
        if self.reader.eat('.') {
            return Ok(Some(Lookup::Attribute(self.name())));
        }
        if !self.reader.eat('[') {
            return Ok(None);
        }
        let index = self.reader.take_while(|c| !"]{}".contains(c));
        if index.is_empty() || !self.reader.eat(']') {
            return Err(Skip::InvalidPlaceholder.into());
        }
        Ok(Some(as_number(&index)?.map_or(Lookup::Item(index), Lookup::Index)))
    }

    fn spec(&mut self, is_nested: bool) -> Result<Vec<SpecPart>, Reason> {
        let mut parts = Vec::new();
        loop {
            let text = self.reader.take_while(|c| c != '{' && c != '}');
            // Escapes in a format spec are read differently from one Python to the next.
            if text.contains(['"', '\'', '\\']) || text.contains(char::is_control) {
                return Err(Skip::NoFormatSpec.into());
            }
            parts.push(SpecPart::Text(text));
            if !self.reader.eat('{') {
                return Ok(parts);
            }
            if is_nested {
                return Err(Skip::InvalidPlaceholder.into());
            }
            parts.push(SpecPart::Nested(self.placeholder(true)?));
        }
    }
}

/// The value of `text` if `format` reads it as a number, as it does the digits of any script.
fn as_number(text: &str) -> Result<Option<u64>, Reason> {
    if !text.chars().all(char::is_numeric) {
        return Ok(None);
    }
    text.parse().map(Some).map_err(|_| Skip::NoFormatSpec.into())
}

fn spell(lookup: &Lookup) -> Result<String, Reason> {
    match lookup {
        Lookup::Index(index) => Ok(format!("[{index}]")),
        Lookup::Item(key) => string_key(key),
        Lookup::Attribute(name) if is_plain_name(name) => Ok(format!(".{name}")),
        Lookup::Attribute(name) => Err(Skip::UnwritableAttribute.about(name)),
    }
}

/// Whether `name` means itself after a dot. Python normalizes other scripts, and a class mangles
/// `__name`.
fn is_plain_name(name: &str) -> bool {
    let is_private = name.starts_with("__") && !name.ends_with("__");
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_keyword(name)
        && !is_private
}
