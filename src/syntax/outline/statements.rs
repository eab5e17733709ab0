//! Step 4: splits what is still in view into statements, and nests them by their indentation.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::entry::Nesting;
use super::masks::Masks;
use super::{
    Flags, Statement, StatementId, StatementKind, Survey, after_continuation, after_spaces,
    first_word, is_padding, refuse_conflict_marker,
};
use crate::syntax::lexer::code_tokens;
use crate::syntax::{SyntaxError, TokenKind, error, limits};
use crate::text::Span;

pub(super) fn read(survey: &Survey) -> Result<Vec<Statement>, SyntaxError> {
    let mut reader = Reader {
        text: survey.text,
        bytes: survey.text.as_bytes(),
        masks: &survey.masks,
        fault: survey.fault.as_ref(),
        at: 0,
        next_lambda: find_lambda(survey.text, 0),
        statements: Vec::with_capacity((survey.text.len() / 48).min(limits::STATEMENTS)),
        block: OpenBlock::default(),
        outer_blocks: Vec::new(),
        previous: None,
    };
    reader.file()?;
    Ok(reader.statements)
}

/// An indented block, or the top level.
#[derive(Clone, Copy, Default)]
struct OpenBlock {
    header: Option<StatementId>,
    /// The `def` or `class` that its statements belong to.
    scope: Option<StatementId>,
    indentation: usize,
    is_match: bool,
}

struct Reader<'a> {
    text: &'a str,
    bytes: &'a [u8],
    masks: &'a Masks,
    fault: Option<&'a (usize, SyntaxError)>,
    at: usize,
    /// No header before this offset has the text `lambda`.
    next_lambda: usize,
    statements: Vec<Statement>,
    block: OpenBlock,
    outer_blocks: Vec<OpenBlock>,
    /// The kind of the last statement in `block`.
    previous: Option<StatementKind>,
}

impl Reader<'_> {
    fn file(&mut self) -> Result<(), SyntaxError> {
        let mut awaiting_block = None;
        while let Some(column) = self.next_line()? {
            if let Some(header) = awaiting_block {
                if column <= self.block.indentation {
                    return error(self.at, "expected an indented block");
                }
                self.open_block(header, column)?;
            } else if column != self.block.indentation {
                self.dedent(column)?;
            }
            awaiting_block = self.logical_line()?;
        }
        if let Some(header) = awaiting_block {
            return error(self.statements[header].span().end - 1, "expected an indented block");
        }
        self.dedent(0)
    }

    #[inline(always)]
    fn open_block(&mut self, header: StatementId, indentation: usize) -> Result<(), SyntaxError> {
        if self.outer_blocks.len() >= limits::INDENTATION_LEVELS {
            let message = format!("indented more than {} levels deep", limits::INDENTATION_LEVELS);
            return error(self.at, message);
        }
        let kind = self.statements[header].kind;
        let is_scope = matches!(kind, StatementKind::Def | StatementKind::Class);
        self.outer_blocks.push(self.block);
        self.block = OpenBlock {
            header: Some(header),
            scope: if is_scope { Some(header) } else { self.block.scope },
            indentation,
            is_match: kind == StatementKind::Match,
        };
        self.previous = None;
        Ok(())
    }

    #[inline(always)]
    fn close_block(&mut self) {
        if let Some(header) = self.block.header {
            let next = self.statements.len();
            self.statements[header].end_block_at(next);
            self.previous = Some(self.statements[header].kind);
        }
        self.block = self.outer_blocks.pop().unwrap_or_default();
    }

    #[inline(always)]
    fn dedent(&mut self, column: usize) -> Result<(), SyntaxError> {
        if column > self.block.indentation {
            return error(self.at, "unexpected indentation");
        }
        while column < self.block.indentation {
            self.close_block();
        }
        if column != self.block.indentation {
            return error(self.at, "this indentation matches no outer level");
        }
        Ok(())
    }

    /// Moves from the start of a line to the first token after it, and returns its indentation.
    #[inline(always)]
    fn next_line(&mut self) -> Result<Option<usize>, SyntaxError> {
        loop {
            let first = self.masks.next(self.at, |block| !block.spaces);
            match self.bytes.get(first) {
                None => return Ok(None),
                Some(b'\n') => self.at = first + 1,
                Some(b'#' | b'\r') => self.leave_line(first),
                Some(b'\t' | b'\x0c' | b'\\' | b'<' | b'=' | b'>' | b'|') => {
                    return self.next_unusual_line();
                }
                Some(_) => {
                    let column = first - self.at;
                    self.at = first;
                    return Ok(Some(column));
                }
            }
        }
    }

    /// [`Self::next_line`] for any indentation, and for what may be a conflict marker.
    #[inline(never)]
    fn next_unusual_line(&mut self) -> Result<Option<usize>, SyntaxError> {
        // A backslash in the indentation fixes it, unless it is in column 0.
        let (mut column, mut before_backslash) = (0, 0);
        loop {
            match self.bytes.get(self.at) {
                None => return Ok(None),
                Some(b' ') => column += 1,
                Some(b'\t') => column += 8 - column % 8,
                Some(b'\x0c') => column = 0,
                Some(b'\r' | b'\n' | b'#') => {
                    (column, before_backslash) = (0, 0);
                    self.leave_line(self.at);
                    continue;
                }
                Some(b'\\') => {
                    if before_backslash == 0 {
                        before_backslash = column;
                    }
                    self.at = after_continuation(self.bytes, self.at)?;
                    continue;
                }
                Some(_) => break,
            }
            self.at += 1;
        }
        refuse_conflict_marker(self.bytes, self.at)?;
        Ok(Some(if before_backslash > 0 { before_backslash } else { column }))
    }

    /// Moves to the start of the line after the one that holds `offset`.
    #[inline(always)]
    fn leave_line(&mut self, offset: usize) {
        self.at = self.masks.next(offset, |block| block.newlines) + 1;
    }

    fn is_line_over(&self, at: usize) -> bool {
        let next = self.bytes.get(after_spaces(self.bytes, at));
        matches!(next, None | Some(b'\r' | b'\n' | b'#'))
    }

    /// Reads one logical line. Returns its header if the block is on the following lines.
    #[inline(always)]
    fn logical_line(&mut self) -> Result<Option<StatementId>, SyntaxError> {
        let first = self.statements.len();
        let is_header = self.statement()?.is_header();
        if self.bytes.get(self.at) == Some(&b'\n') {
            self.at += 1;
            return Ok(is_header.then_some(first));
        }
        let is_alone = self.is_line_over(self.at);
        if !is_alone {
            self.rest_of_line(first, is_header)?;
        }
        self.leave_line(after_spaces(self.bytes, self.at));
        Ok((is_header && is_alone).then_some(first))
    }

    /// Reads the `b; c` of `a; b; c` or of `if a: b; c`.
    #[inline(never)]
    fn rest_of_line(&mut self, first: StatementId, is_header: bool) -> Result<(), SyntaxError> {
        if is_header {
            self.open_block(first, self.block.indentation)?;
        }
        while !self.is_line_over(self.at) {
            let start = after_spaces(self.bytes, self.at);
            self.at = start;
            if self.statement()?.is_header() {
                return error(start, "a compound statement must start its own line");
            }
        }
        if is_header {
            self.close_block();
        }
        for statement in &mut self.statements[first..] {
            statement.flags |= Flags::SHARES_LINE;
        }
        Ok(())
    }

    /// Reads one statement, and stops after its `;` or `:`, or before its comment or line end.
    #[inline(always)]
    fn statement(&mut self) -> Result<StatementKind, SyntaxError> {
        let start = self.at;
        let (mut kind, flags) = first_word::classify(self.text, start, self.block.is_match);
        if kind == StatementKind::Match && !self.is_match_header(start) {
            kind = StatementKind::Simple;
        }
        let (end, targets_end) = if kind.is_header() {
            let colon = self.header_colon(start, kind)?;
            self.at = colon + 1;
            (colon + 1, colon)
        } else {
            let stop = self.masks.next(start, |block| block.ends & !block.hidden);
            self.report_fault_up_to(stop)?;
            self.at = stop + usize::from(self.bytes.get(stop) == Some(&b';'));
            let targets_end =
                self.masks.last(start, stop, |block| (block.colons | block.equals) & !block.hidden);
            (self.before_padding(start, stop), targets_end)
        };
        if end == start || (kind.is_clause() && !kind.may_follow(self.previous)) {
            return error(start, "this cannot start a statement here");
        }
        if self.statements.len() >= limits::STATEMENTS {
            return error(
                start,
                format!("the file has more than {} statements", limits::STATEMENTS),
            );
        }
        let OpenBlock { header: parent, scope, .. } = self.block;
        let nesting = Nesting { id: self.statements.len(), parent, scope };
        let span = Span::new(start, end);
        self.statements.push(Statement::new(kind, flags, span, targets_end, nesting));
        self.previous = Some(kind);
        Ok(kind)
    }

    #[inline(always)]
    fn report_fault_up_to(&self, offset: usize) -> Result<(), SyntaxError> {
        match self.fault {
            Some((noticed_at, error)) if *noticed_at <= offset => Err(error.clone()),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn before_padding(&self, start: usize, end: usize) -> usize {
        end - self.bytes[start..end].iter().rev().take_while(|&&byte| is_padding(byte)).count()
    }

    /// Tells `match x:` from `match = x` and `match: int`.
    fn is_match_header(&self, start: usize) -> bool {
        let stop = self.masks.next(start, |block| block.ends & !block.hidden);
        let colon = self.masks.last(start, stop, |block| block.colons & !block.hidden);
        colon > start && self.is_line_over(colon + 1)
    }

    /// The colon that ends the header at `start`.
    #[inline(always)]
    fn header_colon(&mut self, start: usize, kind: StatementKind) -> Result<usize, SyntaxError> {
        // Each lambda owns a colon: `if lambda: x:`.
        let mut open_lambdas = 0;
        let mut from = start;
        loop {
            let stop = self.masks.next(from, |block| (block.colons | block.ends) & !block.hidden);
            self.report_fault_up_to(stop)?;
            if self.bytes.get(stop) != Some(&b':') {
                return error(self.before_padding(start, stop), "expected `:`");
            }
            if self.next_lambda < stop {
                open_lambdas += self.lambdas_in(Span::new(from, stop))?;
            }
            from = stop + 1;
            if kind == StatementKind::Match && !self.is_line_over(from) {
                open_lambdas = open_lambdas.saturating_sub(1);
            } else if open_lambdas == 0 {
                return Ok(stop);
            } else {
                open_lambdas -= 1;
            }
        }
    }

    /// How many lambdas start outside brackets in `span`.
    #[cold]
    fn lambdas_in(&mut self, span: Span) -> Result<usize, SyntaxError> {
        self.next_lambda = find_lambda(self.text, span.start);
        if self.next_lambda >= span.end {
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

fn find_lambda(text: &str, from: usize) -> usize {
    static LAMBDA: LazyLock<Finder> = LazyLock::new(|| Finder::new("lambda"));
    LAMBDA.find(&text.as_bytes()[from..]).map_or(text.len(), |distance| from + distance)
}
