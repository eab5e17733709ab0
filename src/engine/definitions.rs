//! Where the names in a finding's doubts get their values. This is for a person to read: no verdict
//! rests on it.

use super::Finding;
use crate::semantic::Analysis;
use crate::syntax::{Kind, Node, Source, StatementKind};
use crate::text::Span;

/// More would push the site itself off the screen.
const MOST_FOR_ONE_NAME: usize = 3;
const MOST_NAMES: usize = 6;

pub struct Definition<'a> {
    /// As the site spells it.
    pub name: &'a str,
    pub span: Span,
}

pub fn definitions<'a>(analysis: &Analysis<'a>, finding: &Finding) -> Vec<Definition<'a>> {
    let mut found = Vec::new();
    for name in doubted_names(analysis.source, finding) {
        let writes = if name.is(Kind::Name) {
            reaching_writes(analysis, name)
        } else {
            assignments_in_class(analysis, name)
        };
        // The variable of a comprehension or a loop that is on show already.
        let outside =
            writes.into_iter().map(Node::span).filter(|&span| !finding.site.span.covers(span));
        let outside: Vec<_> = outside.collect();
        let nearest = &outside[outside.len().saturating_sub(MOST_FOR_ONE_NAME)..];
        found.extend(nearest.iter().map(|&span| Definition { name: name.text(), span }));
    }
    found
}

/// The variables, and attributes such as `self.name`, from which the doubted values come.
fn doubted_names<'a>(source: &'a Source, finding: &Finding) -> Vec<Node<'a>> {
    let doubts = finding.site.verdict.doubts().into_iter().flat_map(|doubts| doubts.iter());
    let spans = doubts.flat_map(|doubt| doubt.subject.iter().chain(&doubt.values));
    let mut names: Vec<Node> = Vec::new();
    for &span in spans {
        let Some(root) = source.statement_at(span.start).and_then(|id| source.parse(id)) else {
            continue;
        };
        for name in root.subtree().filter(|node| node.is(Kind::Name) && span.covers(node.span())) {
            let name = own_attribute(name).unwrap_or(name);
            if names.len() == MOST_NAMES {
                return names;
            }
            if names.iter().all(|earlier| earlier.text() != name.text()) {
                names.push(name);
            }
        }
    }
    names
}

/// `self.name`, given its `self`.
fn own_attribute(name: Node) -> Option<Node> {
    let attribute = name.parent()?;
    let is_receiver = matches!(name.text(), "self" | "cls");
    (is_receiver && attribute.is(Kind::Attribute)).then_some(attribute)
}

/// In the order of the source.
fn reaching_writes<'a>(analysis: &Analysis<'a>, name: Node<'a>) -> Vec<Node<'a>> {
    let mut writes = match analysis.flow.reaching_writes(name) {
        Some(writes) => writes.to_vec(),
        None => analysis.scopes.writes(&analysis.scopes.variable(name)).to_vec(),
    };
    writes.sort_by_key(|write| write.span());
    writes
}

/// For `self.name`: each `self.name = ...` in the class, and a `name` in its body.
fn assignments_in_class<'a>(analysis: &Analysis<'a>, attribute: Node<'a>) -> Vec<Node<'a>> {
    let source = attribute.source();
    let is_class = |&id: &usize| source[id].kind == StatementKind::Class;
    let Some(class) = source.enclosing(attribute.statement()).find(is_class) else {
        return Vec::new();
    };
    let Some((_, label)) = attribute.as_attribute() else {
        return Vec::new();
    };
    let is_in_body = |name: &Node| analysis.scopes.scope_of(*name) == Some(class);
    let mut found = Vec::new();
    for mention in source.mentions(label, source.inside(Some(class))) {
        let node = match source.node_at(mention, Kind::Label) {
            Some(label) => label.parent().filter(|other| other.text() == attribute.text()),
            None => source.node_at(mention, Kind::Name).filter(is_in_body),
        };
        found.extend(node.filter(|node| node.access().writes()));
    }
    found
}
