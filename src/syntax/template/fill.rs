//! Splices captured source text into a template, with its comments and the parentheses it needs.

use super::validity::{is_valid_expression, is_valid_statement};
use super::{Hole, Template};
use crate::syntax::lexer::code_tokens;
use crate::syntax::{Capture, Flags, Kind, Match, Node, Token, is_word_char};
use crate::text::{Edit, Span, apply};

/// Why a match cannot be rewritten.
pub enum FillError {
    Invalid,
    /// The result needs brackets to hold a comment or a line break, and a statement has none.
    NeedsBrackets,
    /// A keyword or unpacked argument would stand where only an expression can.
    NoExpression,
}

/// A part of the template with its holes filled.
struct Filled {
    text: String,
    /// It has a line break outside brackets.
    needs_brackets: bool,
}

impl Template {
    /// The edit that rewrites a match, or the reason why there is none. `spellings` are for the
    /// template's global names.
    pub fn fill(&self, found: &Match, spellings: &[Edit]) -> Result<Edit, FillError> {
        let site = found.node;
        if self.awaits && !may_await(site) {
            return Err(FillError::Invalid);
        }
        if let Some(edit) = self.fill_after_receiver(found, spellings) {
            return Ok(edit);
        }
        let Filled { mut text, needs_brackets } =
            self.fill_from(0, site.span(), found, spellings)?;
        let needs_brackets = needs_brackets && !site.is_in_brackets();
        if needs_brackets && !self.is_expression() {
            return Err(FillError::NeedsBrackets);
        }
        if needs_brackets || self.binds_too_loosely(site) {
            text = format!("({text})");
        }
        // `return(old)` would become `returnnew`.
        let before = &site.source().text()[..site.span().start];
        if before.ends_with(is_word_char) && text.starts_with(is_word_char) {
            text.insert(0, ' ');
        }
        let is_valid = if self.is_expression() {
            is_valid_expression(&text)
        } else {
            is_valid_statement(&text)
        };
        if is_valid { Ok(Edit::replace(site.span(), text)) } else { Err(FillError::Invalid) }
    }

    fn binds_too_loosely(&self, site: Node) -> bool {
        site.parent().is_some()
            && self.precedence.is_some_and(|own| own < site.required_precedence())
    }

    /// Where `$A.old()` becomes `$A.new()`, an edit that leaves `$A` alone. The links of a chain
    /// then keep their lines, and do not overlap, so that one round fixes them all.
    fn fill_after_receiver(&self, found: &Match, spellings: &[Edit]) -> Option<Edit> {
        let site = found.node;
        let (hole, others) = self.holes.split_first()?;
        let receiver = found.capture(hole.name())?.node?;
        let rest = &self.text[hole.span.end..];
        let keeps_its_place = hole.span.start == 0
            && rest.starts_with(['.', '[', '('])
            && receiver.span().start == site.span().start
            && hole.required == Some(receiver.required_precedence())
            && hole.required <= Some(receiver.precedence())
            && others.iter().all(|other| other.name() != hole.name());
        if !keeps_its_place || !self.is_expression() || self.binds_too_loosely(site) {
            return None;
        }
        let mut tail = Span::new(receiver.span().end, site.span().end);
        let next_token = *code_tokens(site.source().text(), tail).ok()?.first()?;
        if next_token.text == "." && rest.starts_with('.') {
            tail.start = next_token.start;
        }
        let filled = self.fill_from(hole.span.end, tail, found, spellings).ok()?;
        let fits = !filled.needs_brackets || site.is_in_brackets();
        (fits && is_valid_expression(&format!("_{}", filled.text)))
            .then(|| Edit::replace(tail, filled.text))
    }

    /// The template from the offset `start` on, to take the place of the code in `replaced`.
    fn fill_from(
        &self,
        start: usize,
        replaced: Span,
        found: &Match,
        spellings: &[Edit],
    ) -> Result<Filled, FillError> {
        let holes = || self.holes.iter().filter(|hole| hole.span.start >= start);
        let captures = holes().filter_map(|hole| found.capture(hole.name()));
        let copied = captures.flat_map(|capture| capture.runs.iter().copied()).collect();
        let mut comments = LooseComments::new(found.node, replaced, copied);
        let mut edits = spellings.to_vec();
        let mut needs_brackets = false;
        for hole in holes() {
            match found.capture(hole.name()) {
                Some(capture) if !capture.runs.is_empty() => {
                    let text = self.text_for(hole, capture, found.node, &mut comments)?;
                    needs_brackets |= !hole.in_brackets && text.contains('\n');
                    edits.push(Edit::replace(hole.span, text));
                }
                _ => edits.extend(hole.when_empty.iter().cloned()),
            }
        }
        let region = Span::new(start, self.text.len());
        let leftover = comments.take_all();
        Ok(Filled {
            text: apply(&self.text, region, &without_overlaps(edits)) + &leftover,
            needs_brackets: needs_brackets || !leftover.is_empty(),
        })
    }

    fn text_for(
        &self,
        hole: &Hole,
        capture: &Capture,
        site: Node,
        comments: &mut LooseComments,
    ) -> Result<String, FillError> {
        let source = site.source();
        check_fit(hole, capture, &capture.text(source))?;
        let is_whole = hole.span.len() == self.text.len();
        let required = if is_whole { Some(site.required_precedence()) } else { hole.required };
        let keeps_comma = hole.takes_many()
            && capture.has_trailing_comma
            && self.text[hole.span.end..].starts_with(')');
        let mut text = String::new();
        for (index, &run) in capture.runs.iter().enumerate() {
            // A comment cannot go inside a string or after a dot.
            let takes_comments = hole.required.is_some();
            if takes_comments {
                text.push_str(&comments.take_before(run));
            }
            match (capture.node, required) {
                (Some(node), Some(required)) if node.precedence() < required => {
                    text.push_str(&node.text_for(required));
                }
                _ => text.push_str(&source.text()[run]),
            }
            let is_last = index + 1 == capture.runs.len();
            if keeps_comma || !is_last {
                text.push(',');
            }
            let following = if takes_comments { comments.take_after(run) } else { String::new() };
            text.push_str(if following.is_empty() && !is_last { " " } else { &following });
        }
        Ok(text)
    }
}

fn may_await(site: Node) -> bool {
    let source = site.source();
    let function = source[site.statement()].scope();
    function.is_some_and(|id| source[id].flags.contains(Flags::ASYNC))
        && !site.ancestors().any(|outer| matches!(outer.kind(), Kind::Lambda | Kind::Generator))
}

/// Turns away a capture whose `text` cannot stand in `hole`.
fn check_fit(hole: &Hole, capture: &Capture, text: &str) -> Result<(), FillError> {
    let is_keyword = capture.node.is_some_and(|node| node.is(Kind::Keyword));
    if !hole.takes_many() && (is_keyword || (capture.node.is_some() && text.starts_with('*'))) {
        return Err(FillError::NoExpression);
    }
    // Otherwise it is the inside of a string, or a part of a module's path.
    let is_code = capture.node.is_some() || hole.takes_many();
    let breaks_string =
        hole.in_string && is_code && text.contains(['"', '\'', '\\', '\n', '#', '{']);
    let is_no_expression = hole.required.is_some() && !is_code && !is_valid_expression(text);
    if breaks_string || is_no_expression { Err(FillError::Invalid) } else { Ok(()) }
}

/// Sorts edits. Two empty neighbours both claim the comma between them, and become one edit.
fn without_overlaps(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort();
    edits.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span = earlier.span.join(later.span);
        }
        overlaps
    });
    edits
}

/// The comments of a match that lie in no copied capture. Each follows the capture that it followed.
struct LooseComments<'a> {
    comments: Vec<Token<'a>>,
    copied: Vec<Span>,
    newline: &'static str,
}

impl<'a> LooseComments<'a> {
    fn new(site: Node<'a>, replaced: Span, copied: Vec<Span>) -> Self {
        let mut comments = site.source().comments(replaced);
        comments.retain(|comment| !copied.iter().any(|run| run.covers(comment.span())));
        Self { comments, copied, newline: site.source().newline(replaced.start) }
    }

    /// Those above `run` that follow no capture, each on a line of its own.
    fn take_before(&mut self, run: Span) -> String {
        let first_copied = self.copied.iter().map(|other| other.start).min().unwrap_or(run.start);
        let taken = self.comments.extract_if(.., |comment| comment.start < first_copied);
        taken.flat_map(|comment| [self.newline, comment.text, self.newline]).collect()
    }

    fn take_after(&mut self, run: Span) -> String {
        let starts = self.copied.iter().map(|other| other.start);
        let next = starts.filter(|&start| start >= run.end).min().unwrap_or(usize::MAX);
        let taken =
            self.comments.extract_if(.., |comment| (run.end..next).contains(&comment.start));
        taken.flat_map(|comment| ["  ", comment.text, self.newline]).collect()
    }

    fn take_all(self) -> String {
        self.comments.iter().flat_map(|comment| ["  ", comment.text, self.newline]).collect()
    }
}
