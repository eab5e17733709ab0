//! The attributes that the project's subclasses of `tuple` may have.

use rustc_hash::FxHashSet;

use super::Hierarchy;
use crate::semantic::summary::{Summary, names_given_to, walk_back};
use crate::syntax::{Access, Kind, Node, StatementKind, is_word_char};

const FACTORIES: [&str; 2] = ["namedtuple", "NamedTuple"];

#[derive(Default)]
pub(super) struct TupleAttributes {
    names: FxHashSet<String>,
    may_have_any: bool,
    /// Some named tuple gets its fields at run time, as from the columns of a query.
    may_have_any_field: bool,
}

impl<'a> Hierarchy<'a> {
    /// Whether a subclass of `tuple` in the project may have a method, or a field, called `name`.
    pub(in crate::semantic) fn may_be_tuple_attribute(&self, name: &str, is_called: bool) -> bool {
        let found = self.shared.tuple_attributes.get_or_init(|| self.find_tuple_attributes());
        let has = |name: &str| found.names.contains(name);
        found.may_have_any
            || (found.may_have_any_field && !is_called)
            || has("__getattr__")
            || has("__getattribute__")
            || has(name)
    }

    fn find_tuple_attributes(&self) -> TupleAttributes {
        let mut found = TupleAttributes::default();
        let mut roots = vec!["tuple", "Tuple"];
        roots.extend(FACTORIES);
        let (calls, factories) = self.named_tuple_calls();
        roots.extend(factories.into_iter().map(Node::text));
        for call in calls {
            found.add_names_in(call);
            found.may_have_any_field |= fields_of(call).is_some_and(|fields| !is_spelt_out(fields));
            roots.extend(names_given_to(call).into_iter().map(Node::text));
        }
        let descendants = self.descendants(roots.into_iter().map(str::to_owned).collect());
        found.may_have_any = descendants.is_incomplete;

        // A class has the attributes of its other bases too, and what its decorators give it.
        let mut definitions = FxHashSet::default();
        for &class in &descendants.classes {
            let ancestry = self.ancestry(class);
            definitions
                .extend(ancestry.classes.iter().copied().chain(self.class_makers(&ancestry)));
            if ancestry.has_base(|base| matches!(base, ["enum", _])) {
                found.names.extend(["name", "value", "_name_", "_value_"].map(str::to_owned));
            }
            stores_on_instances(class).into_iter().for_each(|target| found.add_names_in(target));
        }
        for header in definitions {
            let source = header.source();
            let body = source.inside(Some(header.statement())).filter_map(|id| source.parse(id));
            body.filter(|root| !root.is_string_statement())
                .for_each(|root| found.add_names_in(root));
        }
        descendants.additions.into_iter().for_each(|code| found.add_names_in(code));
        found
    }

    /// The calls that make a named tuple's class, and the project's own names for such a function.
    fn named_tuple_calls(&self) -> (Vec<Node<'a>>, Vec<Node<'a>>) {
        let (mut calls, mut factories) = (Vec::new(), Vec::new());
        self.index.walk(FACTORIES.map(str::to_owned).into(), |source, word| {
            let names = walk_back(source, word, |summary| {
                let mut names = summary.aliases();
                for factory in summary.uses() {
                    calls.extend(factory.called_by());
                    names.extend(factory.called_by().and_then(function_returning));
                    // record = partial(namedtuple, rename=True)
                    names.extend(
                        factory.passed_to().into_iter().flat_map(|(call, _)| names_given_to(call)),
                    );
                }
                names
            });
            factories.extend(&names);
            names
        });
        (calls, factories)
    }
}

/// The name of the function that has `return value`.
fn function_returning(value: Node) -> Option<Node> {
    let (source, statement) = (value.source(), &value.source()[value.statement()]);
    if statement.kind != StatementKind::Return || value.user() != Some(value.root()) {
        return None;
    }
    source.parse(statement.scope()?)?.bound_name()
}

/// The `row.name` of `row = Row(values)` and `row.name = 1`, in the file that defines the class.
fn stores_on_instances(class: Node) -> Vec<Node> {
    let (source, Some(name)) = (class.source(), class.bound_name()) else { return Vec::new() };
    let summary = Summary::of(source, name.text());
    let instances = summary.assigned_uses().filter_map(Node::called_by).flat_map(names_given_to);
    let names: FxHashSet<_> = instances.map(Node::text).collect();
    names
        .into_iter()
        .flat_map(|name| Vec::from_iter(Summary::of(source, name).attribute_stores()))
        .collect()
}

fn fields_of(call: Node) -> Option<Node> {
    let by_keyword = call
        .children()
        .filter_map(Node::as_keyword)
        .find(|(label, _)| matches!(*label, "field_names" | "fields"));
    let by_position = call.child(2).filter(|argument| !argument.is(Kind::Keyword));
    by_keyword.map(|(_, fields)| fields).or(by_position).map(Node::bare)
}

impl TupleAttributes {
    /// Adds all that `code` may give a class: members, attributes, keywords and words in strings.
    fn add_names_in(&mut self, code: Node) {
        let source = code.source();
        let is_in_class_body = source.is_class(source[code.statement()].scope());
        for node in code.subtree() {
            let is_target = !matches!(node.access(), Access::Read | Access::Parameter);
            self.may_have_any_field |= sets_attributes_by_name(node);
            let names = match node.kind() {
                Kind::Name if is_target && is_in_class_body => vec![node.text()],
                Kind::Attribute if is_target => Vec::from_iter(node.last_word()),
                Kind::Keyword => Vec::from_iter(node.as_keyword().map(|(label, _)| label)),
                _ => Vec::from_iter(node.string_tokens().iter().flat_map(|it| words_in(it.text))),
            };
            self.names.extend(names.into_iter().map(str::to_owned));
        }
    }
}

fn words_in(literal: &str) -> impl Iterator<Item = &str> {
    let parts = literal.split("\\n").flat_map(|line| line.split("\\t"));
    parts.flat_map(|part| part.split(|c| !is_word_char(c)))
}

/// `self.__dict__.update(extra)` or `setattr(self, key, value)`
fn sets_attributes_by_name(node: Node) -> bool {
    match node.last_word() {
        Some("__dict__") => {
            node.with_attributes().last_word() == Some("update") || node.access().writes()
        }
        Some("setattr") => node
            .called_by()
            .and_then(|call| call.child(2))
            .is_some_and(|name| name.as_text().is_none()),
        _ => false,
    }
}

/// `"a b"`, `["a", "b"]` or `[("a", int)]`
fn is_spelt_out(fields: Node) -> bool {
    let is_text = |node: Node| node.bare().is(Kind::String) && node.bare().child(0).is_none();
    let is_field = |field: Node| match field.bare().kind() {
        Kind::Tuple => field.bare().child(0).is_some_and(is_text),
        _ => is_text(field),
    };
    match fields.kind() {
        Kind::List | Kind::Tuple => fields.children().all(is_field),
        _ => is_text(fields),
    }
}
