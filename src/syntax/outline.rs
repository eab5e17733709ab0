//! The outline scan: one pass over the bytes that finds every statement and how they nest.
//!
//! It knows strings, comments, brackets and indentation, and no expressions. Each entry is one
//! simple statement or one header, so `if a: b; c` gives three.

use super::lexer::{code_tokens, line_end, word_end, word_start};
use super::{SyntaxError, TokenKind, error, is_keyword, limits, strings};
use crate::text::Span;

pub type StatementId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum StatementKind {
    If, Elif, Else, For, While, Try, Except, Finally, With, Def, Class, Match, Case,
    Decorator, Import, From, Global, Nonlocal, Return, Raise, Break, Continue, Pass, Del, Assert,
    TypeAlias,
    /// An expression or an assignment.
    Simple,
}

impl StatementKind {
    pub fn is_header(self) -> bool {
        self as u8 <= Self::Case as u8
    }

    /// Whether this continues the compound statement before it.
    pub fn is_clause(self) -> bool {
        matches!(self, Self::Elif | Self::Else | Self::Except | Self::Finally)
    }

    pub fn is_import(self) -> bool {
        matches!(self, Self::Import | Self::From)
    }

    fn may_follow(self, previous: Option<Self>) -> bool {
        use StatementKind::*;
        match self {
            Elif => matches!(previous, Some(If | Elif)),
            Else => matches!(previous, Some(If | Elif | For | While | Except)),
            Except => matches!(previous, Some(Try | Except)),
            Finally => matches!(previous, Some(Try | Except | Else)),
            _ => true,
        }
    }
}

bitflags::bitflags! {
    /// What the scan noticed in a statement. A flag may be set in error, never missed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        const PERCENT_AFTER_STRING = 1;
        const WALRUS = 2;
        const ASYNC = 4;
        /// Another statement is on the same logical line.
        const SHARES_LINE = 8;
        const NON_ASCII_CODE = 16;
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub flags: Flags,
    /// From the first token to the last; for a header, to its colon.
    pub span: Span,
    /// The offset of the last `=` or `:` outside brackets: targets lie before it.
    pub targets_end: usize,
    /// The header whose block holds this.
    pub parent: Option<StatementId>,
    /// The nearest `def` or `class` whose block holds this.
    pub scope: Option<StatementId>,
    /// The first statement after this one's block.
    pub end: StatementId,
}

pub(super) fn scan(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    let bytes = text.as_bytes();
    for at in memchr::memchr2_iter(b'\0', b'\r', bytes) {
        if bytes[at] == 0 {
            return error(at, "the file contains a NUL byte");
        } else if bytes.get(at + 1) != Some(&b'\n') {
            return error(
                at,
                "a carriage return (CR) without a line feed; use LF or CRLF line ends",
            );
        }
    }
    let mut scanner = Scanner {
        text,
        bytes,
        at: 0,
        statements: Vec::with_capacity(bytes.len() / 64),
        blocks: Vec::new(),
        brackets: Vec::new(),
        previous: None,
    };
    scanner.run()?;
    Ok(scanner.statements)
}

/// The bytes that the scan of a statement must stop at.
static SIGNIFICANT: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(
            byte as u8,
            b'"' | b'\''
                | b'#'
                | b'('
                | b')'
                | b'['
                | b']'
                | b'{'
                | b'}'
                | b'\n'
                | b'\\'
                | b';'
                | b':'
                | b'='
                | b'%'
                | 0x80..
        );
        byte += 1;
    }
    table
};

struct Scanner<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    statements: Vec<Statement>,
    /// The open blocks: each header and the indentation of its body.
    blocks: Vec<(StatementId, usize)>,
    brackets: Vec<usize>,
    /// The kind of the last statement in the innermost open block.
    previous: Option<StatementKind>,
}

impl Scanner<'_> {
    fn run(&mut self) -> Result<(), SyntaxError> {
        let mut awaiting_block = None;
        while let Some(column) = self.next_line()? {
            match awaiting_block.take() {
                Some(header) if column > self.indentation() => self.open_block(header, column)?,
                Some(_) => return error(self.at, "expected an indented block"),
                None if column > self.indentation() => {
                    return error(self.at, "unexpected indentation");
                }
                None => {}
            }
            while column < self.indentation() {
                self.close_block();
            }
            if column != self.indentation() {
                return error(self.at, "this indentation matches no outer level");
            }
            awaiting_block = self.logical_line()?;
        }
        if let Some(header) = awaiting_block {
            return error(self.statements[header].span.end - 1, "expected an indented block");
        }
        while !self.blocks.is_empty() {
            self.close_block();
        }
        Ok(())
    }

    fn indentation(&self) -> usize {
        self.blocks.last().map_or(0, |&(_, column)| column)
    }

    fn open_block(&mut self, header: StatementId, column: usize) -> Result<(), SyntaxError> {
        if self.blocks.len() >= limits::INDENTATION_LEVELS {
            return error(
                self.at,
                format!("indented more than {} levels deep", limits::INDENTATION_LEVELS),
            );
        }
        self.blocks.push((header, column));
        self.previous = None;
        Ok(())
    }

    fn close_block(&mut self) {
        if let Some((header, _)) = self.blocks.pop() {
            self.statements[header].end = self.statements.len();
            self.previous = Some(self.statements[header].kind);
        }
    }

    /// Moves to the first token of the next logical line, and returns its indentation.
    fn next_line(&mut self) -> Result<Option<usize>, SyntaxError> {
        // A backslash in the indentation fixes it, unless it is in column 0.
        let (mut column, mut before_backslash) = (0, 0);
        loop {
            match self.bytes.get(self.at) {
                None => return Ok(None),
                Some(b' ') => column += 1,
                Some(b'\t') => column += 8 - column % 8,
                Some(b'\x0c') => column = 0,
                Some(b'\r' | b'\n') => (column, before_backslash) = (0, 0),
                Some(b'#') => self.at = line_end(self.bytes, self.at) - 1,
                Some(b'\\') => {
                    self.at = self.after_continuation(self.at)? - 1;
                    if before_backslash == 0 {
                        before_backslash = column;
                    }
                }
                Some(_) => break,
            }
            self.at += 1;
        }
        self.refuse_conflict_marker(self.at)?;
        Ok(Some(if before_backslash > 0 { before_backslash } else { column }))
    }

    fn refuse_conflict_marker(&self, at: usize) -> Result<(), SyntaxError> {
        match self.bytes.get(at..at + 7) {
            Some(b"<<<<<<<" | b"=======" | b">>>>>>>" | b"|||||||") => {
                error(at, "an unresolved merge conflict marker")
            }
            _ => Ok(()),
        }
    }

    fn after_continuation(&self, backslash: usize) -> Result<usize, SyntaxError> {
        match &self.bytes[backslash + 1..] {
            [b'\n', ..] => Ok(backslash + 2),
            [b'\r', b'\n', ..] => Ok(backslash + 3),
            _ => error(backslash, "a backslash outside a string must end its line"),
        }
    }

    /// The first offset from `at` that is not a space or a line continuation.
    fn after_spaces(&self, mut at: usize) -> usize {
        loop {
            match &self.bytes[at..] {
                [b' ' | b'\t' | b'\x0c', ..] => at += 1,
                [b'\\', b'\n', ..] => at += 2,
                [b'\\', b'\r', b'\n', ..] => at += 3,
                _ => return at,
            }
        }
    }

    fn is_line_over(&self, at: usize) -> bool {
        matches!(self.bytes.get(self.after_spaces(at)), None | Some(b'\r' | b'\n' | b'#'))
    }

    /// Scans one logical line. Returns its header if the block is on the following lines.
    fn logical_line(&mut self) -> Result<Option<StatementId>, SyntaxError> {
        let first = self.statements.len();
        let is_header = self.statement()?.is_header();
        if self.is_line_over(self.at) {
            self.at = self.after_spaces(self.at);
            return Ok(is_header.then_some(first));
        }
        if is_header {
            self.open_block(first, self.indentation())?;
        }
        while !self.is_line_over(self.at) {
            self.at = self.after_spaces(self.at);
            let start = self.at;
            if self.statement()?.is_header() {
                return error(start, "a compound statement must start its own line");
            }
        }
        self.at = self.after_spaces(self.at);
        if is_header {
            self.close_block();
        }
        for statement in &mut self.statements[first..] {
            statement.flags |= Flags::SHARES_LINE;
        }
        Ok(None)
    }

    fn word_at(&self, at: usize) -> &str {
        &self.text[at..word_end(self.bytes, at)]
    }

    fn classify(&self, start: usize) -> (StatementKind, Flags) {
        use StatementKind::*;
        let word = self.word_at(start);
        let second = || self.word_at(self.after_spaces(start + word.len()));
        let in_match =
            || self.blocks.last().is_some_and(|&(header, _)| self.statements[header].kind == Match);
        let kind = match word {
            "if" => If,
            "elif" => Elif,
            "else" => Else,
            "for" => For,
            "while" => While,
            "try" => Try,
            "except" => Except,
            "finally" => Finally,
            "with" => With,
            "def" => Def,
            "class" => Class,
            "import" => Import,
            "from" => From,
            "global" => Global,
            "nonlocal" => Nonlocal,
            "return" => Return,
            "raise" => Raise,
            "break" => Break,
            "continue" => Continue,
            "pass" => Pass,
            "del" => Del,
            "assert" => Assert,
            "case" if in_match() => Case,
            "type" if !second().is_empty() && !is_keyword(second()) => TypeAlias,
            "lazy" if second() == "import" => Import,
            "lazy" if second() == "from" => From,
            "async" if second() == "def" => return (Def, Flags::ASYNC),
            "async" if second() == "for" => return (For, Flags::ASYNC),
            "async" if second() == "with" => return (With, Flags::ASYNC),
            "" if self.bytes[start] == b'@' => Decorator,
            _ => Simple,
        };
        (kind, Flags::empty())
    }

    /// Scans one statement, and stops after its `;` or `:`, or before its comment or line end.
    fn statement(&mut self) -> Result<StatementKind, SyntaxError> {
        let (bytes, start) = (self.bytes, self.at);
        let (mut kind, mut flags) = self.classify(start);
        let (mut at, mut targets_end) = (start, start);
        let (mut string_end, mut last_closed) = (None, start);
        let (mut open_lambdas, mut counted_to) = (0, start);
        let mut ended_by = None;
        while let Some(distance) =
            bytes[at..].iter().position(|&byte| SIGNIFICANT[usize::from(byte)])
        {
            at += distance;
            let outside = self.brackets.is_empty();
            match bytes[at] {
                b'"' | b'\'' => {
                    let end = strings::scan(bytes, at)?;
                    if word_start(bytes, at) < at {
                        flags |= flags_in_fields(&self.text[at..end]);
                    }
                    (at, string_end) = (end - 1, Some(end));
                }
                b'(' | b'[' | b'{' => self.open_bracket(at)?,
                b')' | b']' | b'}' => last_closed = self.close_bracket(at)?,
                byte @ (b'\n' | b'#' | b';') if outside => {
                    ended_by = Some(byte);
                    break;
                }
                b'\n' => self.refuse_conflict_marker(at + 1)?,
                b'#' => {
                    let end = line_end(bytes, at);
                    string_end = self.follows_string(at, string_end, last_closed).then_some(end);
                    at = end - 1;
                }
                b'\\' => at = self.after_continuation(at)? - 1,
                b'%' if self.follows_string(at, string_end, last_closed) => {
                    flags |= Flags::PERCENT_AFTER_STRING
                }
                b':' if bytes.get(at + 1) == Some(&b'=') => flags |= Flags::WALRUS,
                b':' if outside => {
                    if kind == StatementKind::Simple
                        && self.word_at(start) == "match"
                        && self.is_line_over(at + 1)
                    {
                        kind = StatementKind::Match;
                    }
                    targets_end = at;
                    if kind.is_header() {
                        open_lambdas += self.lambdas_in(Span::new(counted_to, at))?;
                        if open_lambdas == 0 {
                            ended_by = Some(b':');
                            break;
                        }
                        (open_lambdas, counted_to) = (open_lambdas - 1, at);
                    }
                }
                b'=' if outside => targets_end = at,
                0x80.. => flags |= Flags::NON_ASCII_CODE,
                _ => {}
            }
            at += 1;
        }
        if ended_by.is_none() {
            at = bytes.len();
        }
        if let Some(&open) = self.brackets.last() {
            return error(open, format!("this `{}` is never closed", char::from(bytes[open])));
        }
        self.at = at + usize::from(matches!(ended_by, Some(b':' | b';')));
        let padding = bytes[start..at]
            .iter()
            .rev()
            .take_while(|byte| b" \t\r\n\x0c\\".contains(byte))
            .count();
        let end = if ended_by == Some(b':') { at + 1 } else { at - padding };
        if kind.is_header() && ended_by != Some(b':') {
            return error(end, "expected `:`");
        } else if end == start || !kind.may_follow(self.previous) {
            return error(start, "this cannot start a statement here");
        }
        self.push(kind, flags, Span::new(start, end), targets_end);
        Ok(kind)
    }

    fn push(&mut self, kind: StatementKind, flags: Flags, span: Span, targets_end: usize) {
        let parent = self.blocks.last().map(|&(header, _)| header);
        let scope = parent.and_then(|header| match &self.statements[header] {
            Statement { kind: StatementKind::Def | StatementKind::Class, .. } => Some(header),
            other => other.scope,
        });
        let end = self.statements.len() + 1;
        self.statements.push(Statement { kind, flags, span, targets_end, parent, scope, end });
        self.previous = Some(kind);
    }

    fn open_bracket(&mut self, at: usize) -> Result<(), SyntaxError> {
        if self.brackets.len() >= limits::BRACKET_LEVELS {
            return error(
                at,
                format!("brackets are nested more than {} deep", limits::BRACKET_LEVELS),
            );
        }
        self.brackets.push(at);
        Ok(())
    }

    /// Returns the offset of the bracket that the one at `at` closes.
    fn close_bracket(&mut self, at: usize) -> Result<usize, SyntaxError> {
        let close = char::from(self.bytes[at]);
        let Some(open) = self.brackets.pop() else {
            return error(at, format!("this `{close}` closes nothing"));
        };
        match (char::from(self.bytes[open]), close) {
            ('(', ')') | ('[', ']') | ('{', '}') => Ok(open),
            (opening, _) => {
                error(open, format!("this `{opening}` is never closed: a `{close}` comes first"))
            }
        }
    }

    /// Whether a string, perhaps in parentheses that are not a call's, comes just before `at`.
    fn follows_string(&self, at: usize, string_end: Option<usize>, last_closed: usize) -> bool {
        let Some(end) = string_end else { return false };
        let gap = &self.bytes[end..at];
        if !gap.iter().rev().all(|byte| b" \t\r\n\x0c\\)".contains(byte)) {
            return false;
        }
        let callee = &self.text[word_start(self.bytes, last_closed)..last_closed];
        let is_soft = |word: &str| {
            matches!(word, "match" | "case") || word.starts_with(|c: char| c.is_ascii_digit())
        };
        !gap.contains(&b')') || callee.is_empty() || is_keyword(callee) || is_soft(callee)
    }

    /// How many lambdas start outside brackets in `span`. Each owns one colon.
    fn lambdas_in(&self, span: Span) -> Result<usize, SyntaxError> {
        if !self.text[span].contains("lambda") {
            return Ok(0);
        }
        let (mut depth, mut count) = (0, 0);
        for token in code_tokens(self.text, span)? {
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth -= 1,
                _ => count += usize::from(depth == 0 && token.text == "lambda"),
            }
        }
        Ok(count)
    }
}

/// The flags that the fields of a prefixed string may call for.
fn flags_in_fields(literal: &str) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::WALRUS, literal.contains(":="));
    flags.set(Flags::NON_ASCII_CODE, !literal.is_ascii());
    flags
}
