//! Compares a form with a node, and backtracks over the lengths of `$$$` runs.

use super::element::{Element, elements, is_same_code};
use super::form::{Count, Form, Variable};
use super::{Capture, Match, Resolve};
use crate::syntax::lexer::code_tokens;
use crate::syntax::{Kind, Node, TokenKind, is_keyword, is_word_char};
use crate::text::Span;

/// Several `$$$` in one long list can be tried in very many ways. Past this, the node is no match.
const MOST_SPLITS: usize = 1_000_000;

pub(super) fn try_match<'a>(
    form: &Form,
    node: Node<'a>,
    names: &dyn Resolve<'a>,
) -> Option<Match<'a>> {
    let mut matcher = Matcher {
        names,
        bindings: Vec::new(),
        displaced: Vec::new(),
        resolved: Vec::new(),
        splits: 0,
    };
    if !matcher.element(form, Element::Child(node)) {
        return None;
    }
    let Matcher { bindings, displaced, resolved, .. } = matcher;
    let captures = bindings.iter().map(|binding| binding.capture(&displaced)).collect();
    Some(Match { node, captures, displaced, resolved })
}

struct Binding<'f, 'a> {
    name: &'f str,
    elements: Vec<Element<'a>>,
}

struct Matcher<'f, 'a> {
    names: &'f dyn Resolve<'a>,
    bindings: Vec<Binding<'f, 'a>>,
    resolved: Vec<Node<'a>>,
    displaced: Vec<Node<'a>>,
    splits: usize,
}

impl<'f, 'a> Matcher<'f, 'a> {
    /// Runs `attempt`, and forgets what it captured if it fails.
    fn undone_on_failure(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        let (bindings, displaced) = (self.bindings.len(), self.displaced.len());
        let resolved = self.resolved.len();
        let is_match = attempt(self);
        if !is_match {
            self.bindings.truncate(bindings);
            self.displaced.truncate(displaced);
            self.resolved.truncate(resolved);
        }
        is_match
    }

    fn element(&mut self, form: &'f Form, element: Element<'a>) -> bool {
        match (form, element) {
            (Form::Token(expected), Element::Token(_, text)) => expected == text,
            (Form::Node(kind, parts), Element::Child(node)) if node.is(*kind) => {
                self.node(parts, node)
            }
            (Form::Path(path), Element::Child(node)) if self.names.is(node, path) => {
                self.resolved.push(node);
                true
            }
            (Form::Literal { opening, body }, Element::Child(node)) if node.is(Kind::String) => {
                self.literal(opening, body, node)
            }
            (Form::Variable(variable), Element::Child(node)) => {
                // `import *` names nothing.
                !(node.is(Kind::Alias) && node.text() == "*") && self.bind(variable, &[element])
            }
            (Form::Variable(variable), Element::Token(_, text)) => {
                let is_name = text.chars().all(is_word_char) && !is_keyword(text);
                is_name && self.bind(variable, &[element])
            }
            _ => false,
        }
    }

    fn node(&mut self, parts: &'f [Form], node: Node<'a>) -> bool {
        let row = elements(node);
        let in_order: Vec<_> = parts.iter().collect();
        if self.undone_on_failure(|this| this.row(&in_order, &row)) {
            return true;
        }
        let has_keyword = parts.iter().any(|part| part.keyword().is_some());
        node.is(Kind::Call) && has_keyword && self.call_in_any_order(parts, row)
    }

    /// Matches each keyword of the pattern by its name, and then the other arguments in order.
    fn call_in_any_order(&mut self, parts: &'f [Form], mut row: Vec<Element<'a>>) -> bool {
        let mut others = Vec::new();
        for part in parts {
            let Some(name) = part.keyword() else {
                others.push(part);
                continue;
            };
            let has_name = |node: Node| node.as_keyword().is_some_and(|(label, _)| label == name);
            let Some(index) = row.iter().position(|element| element.node().is_some_and(has_name))
            else {
                return false;
            };
            let argument = row.remove(index);
            self.displaced.extend(argument.node());
            if !self.element(part, argument) {
                return false;
            }
        }
        self.row(&others, &row)
    }

    fn row(&mut self, mut forms: &[&'f Form], mut row: &[Element<'a>]) -> bool {
        while let [form, later_forms @ ..] = forms {
            if let Some(variable) = form.as_run() {
                return self.run(variable, later_forms, row);
            }
            let [element, later_elements @ ..] = row else { return false };
            if !self.element(form, *element) {
                return false;
            }
            (forms, row) = (later_forms, later_elements);
        }
        row.is_empty()
    }

    /// Gives `variable` the shortest start of `row` that lets the `later` forms match the rest.
    fn run(&mut self, variable: &'f Variable, later: &[&'f Form], row: &[Element<'a>]) -> bool {
        let needed_later = later.iter().filter(|form| form.as_run().is_none()).count();
        let Some(longest) = row.len().checked_sub(needed_later) else {
            return false;
        };
        let is_last_run = needed_later == later.len();
        let shortest = if is_last_run { longest } else { 0 };
        let shortest = shortest.max(usize::from(variable.count == Count::AtLeastOne));
        for length in shortest..=longest {
            self.splits += 1;
            if self.splits > MOST_SPLITS {
                return false;
            }
            let (taken, rest) = row.split_at(length);
            if self.undone_on_failure(|this| this.row(later, rest) && this.bind(variable, taken)) {
                return true;
            }
        }
        false
    }

    fn literal(&mut self, opening: &str, variable: &'f Variable, node: Node<'a>) -> bool {
        let Some(literal) = node.as_literal() else { return false };
        let mixes_text_and_fields = node.first_child().is_some() && literal.parts().len() > 1;
        if opening.strip_prefix(literal.prefix) != Some(literal.quote) || mixes_text_and_fields {
            return false;
        }
        if literal.body.is_empty() {
            return variable.count == Count::Any && self.bind(variable, &[]);
        }
        let start = node.span().start + opening.len();
        let body = Span::new(start, start + literal.body.len());
        self.bind(variable, &[Element::Token(body, literal.body)])
    }

    /// A metavariable that comes twice must match the same code.
    fn bind(&mut self, variable: &'f Variable, elements: &[Element<'a>]) -> bool {
        let Some(name) = variable.name.as_deref() else { return true };
        if let Some(earlier) = self.bindings.iter().find(|binding| binding.name == name) {
            return is_same_code(&earlier.elements, elements);
        }
        self.bindings.push(Binding { name, elements: elements.to_vec() });
        true
    }
}

impl<'a> Binding<'_, 'a> {
    fn capture(&self, displaced: &[Node]) -> Capture<'a> {
        let are_neighbours = |left: &Element, right: &Element| {
            let gap = Span::new(left.span().end, right.span().start);
            !displaced.iter().any(|keyword| gap.covers(keyword.span()))
        };
        let span_of = |run: &[Element]| run[0].span().join(run[run.len() - 1].span());
        let node = match self.elements[..] {
            [Element::Child(node)] if node.is(Kind::Annotation) => node.first_child(),
            [only] => only.node(),
            _ => None,
        };
        let last_item = self.elements.last().and_then(|element| element.node());
        Capture {
            name: self.name.to_owned(),
            runs: self.elements.chunk_by(are_neighbours).map(span_of).collect(),
            node,
            has_trailing_comma: last_item.is_some_and(has_trailing_comma),
        }
    }
}

fn has_trailing_comma(item: Node) -> bool {
    let Some(list) = item.parent() else { return false };
    if list.last_child() != Some(item) {
        return false;
    }
    let rest = Span::new(item.span().end, list.span().end);
    let tokens = code_tokens(item.source().text(), rest).unwrap_or_default();
    matches!(tokens[..], [comma, close] if comma.text == "," && close.kind == TokenKind::Close)
}
