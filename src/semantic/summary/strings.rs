//! What a word in a string may name.

use crate::syntax::{Kind, Node, is_word_char};

/// How far back a line of code in a string is read, in bytes.
const LONGEST_LINE: usize = 1_000;
const QUOTES: [char; 2] = ['"', '\''];

pub struct InString<'a> {
    pub string: Node<'a>,
    /// The string's source up to the word, and after it.
    pub before: &'a str,
    pub after: &'a str,
}

/// What stands before the dot in `"app.net.word"`.
pub enum Qualifier<'a> {
    Whole(&'a str),
    /// The `net` of `f"{package}.net.word"`.
    Ending(&'a str),
    /// `module + ".word"` or `"%s.word" % module`
    Computed,
}

impl<'a> InString<'a> {
    pub(super) fn new(string: Node<'a>, offset: usize, length: usize) -> Self {
        let (before, rest) = string.text().split_at(offset - string.span().start);
        Self { string, before, after: rest.get(length..).unwrap_or_default() }
    }

    pub fn is_in_docstring(&self) -> bool {
        self.string.root().is_string_statement()
    }

    pub fn ends_literal(&self) -> bool {
        self.after.starts_with(QUOTES)
    }

    pub fn is_whole_literal(&self) -> bool {
        self.before.ends_with(QUOTES) && self.ends_literal()
    }

    /// Whether more text is joined to the literal, by `+` or by standing next to it.
    pub fn is_joined(&self) -> bool {
        self.string.as_literal().is_none()
            || self.string.user().is_some_and(|user| user.is(Kind::Binary))
    }

    /// `None` unless the word follows a dot.
    pub fn qualifier(&self) -> Option<Qualifier<'a>> {
        let text = self.before.strip_suffix('.')?;
        let head = text.trim_end_matches(|c| is_word_char(c) || c == '.');
        let dotted = &text[head.len()..];
        let starts_with_gap = head.ends_with(['%', ')', '}']) || dotted.starts_with('.');
        Some(match dotted.split_once('.') {
            Some((_, "")) => Qualifier::Computed,
            Some((_, ending)) if starts_with_gap => Qualifier::Ending(ending),
            _ if starts_with_gap || dotted.is_empty() => Qualifier::Computed,
            _ => Qualifier::Whole(dotted),
        })
    }

    /// The `app.word` of a literal that starts so.
    pub fn name_from_start(&self) -> Option<&'a str> {
        let head = self.before.trim_end_matches(|c| is_word_char(c) || c == '.');
        let text = self.string.text();
        head.ends_with(QUOTES).then(|| &text[head.len()..text.len() - self.after.len()])
    }

    /// `"word." + name`, `f"word.{name}"`, `"word.%s"` or `"word.__dict__"`
    pub fn precedes_any_attribute(&self) -> bool {
        let Some(attribute) = self.after.strip_prefix('.') else { return false };
        attribute.starts_with(['"', '\'', '{', '%']) || attribute.starts_with("__dict__")
    }

    /// The string's own line up to the word, which may follow a real line break or a `\n`.
    fn line(&self) -> &'a str {
        let nearby = &self.before
            [self.before.ceil_char_boundary(self.before.len().saturating_sub(LONGEST_LINE))..];
        let text = nearby.trim_start_matches(char::is_alphabetic).trim_start_matches(QUOTES);
        let line = text.rsplit_once('\n').map_or(text, |(_, line)| line);
        line.rsplit_once("\\n").map_or(line, |(_, line)| line).trim_start()
    }

    pub fn is_in_doctest(&self) -> bool {
        self.line().starts_with(">>>") || self.line().starts_with("... ")
    }

    /// Whether the string may be code that passes `word=...`, as one for `eval` or a doctest is.
    pub fn may_be_keyword(&self) -> bool {
        let after = self.after.trim_start();
        (self.before.trim_end().ends_with(['(', ',', '.']) || self.line().is_empty())
            && after.starts_with('=')
            && !after.starts_with("==")
    }
}

/// The dotted names in a string that may be code with an import, such as a doctest.
pub fn maybe_imported(string: Node<'_>) -> Vec<&str> {
    let text = string.text();
    let is_prose = string.root().is_string_statement() && !text.contains(">>>");
    if is_prose || !text.contains("import ") {
        return Vec::new();
    }
    let lines = text.lines().flat_map(|line| line.split("\\n"));
    let imports = lines.filter(|line| line.contains("import ") || line.contains("from "));
    let names = imports.flat_map(|line| line.split(|c| !is_word_char(c) && c != '.'));
    names.map(|name| name.trim_matches('.')).filter(|name| !name.is_empty()).collect()
}
