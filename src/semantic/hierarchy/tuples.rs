//! The attributes that the project's subclasses of `tuple` may have.

use rustc_hash::FxHashSet;

use super::Hierarchy;
use crate::semantic::summary::{names_given_to, walk_back};
use crate::syntax::{Access, Kind, Node, is_word_char};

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
        for call in self.named_tuple_calls() {
            found.add_names_in(call);
            let fields = call.child(2).map(|fields| fields.argument_value().bare());
            found.may_have_any_field |= fields.is_some_and(|fields| !is_spelt_out(fields));
            roots.extend(names_given_to(call).into_iter().map(Node::text));
        }
        let descendants = self.descendants(roots.into_iter().map(str::to_owned).collect());
        found.may_have_any = descendants.is_incomplete;

        // A class has the attributes of its other bases too.
        let ancestors =
            descendants.classes.iter().flat_map(|&class| self.ancestry(class).classes.clone());
        for class in FxHashSet::from_iter(ancestors) {
            let source = class.source();
            let body = source.inside(Some(class.statement())).filter_map(|id| source.parse(id));
            body.filter(|root| !root.is_string_statement())
                .for_each(|root| found.add_names_in(root));
        }
        descendants.additions.into_iter().for_each(|code| found.add_names_in(code));
        found
    }

    fn named_tuple_calls(&self) -> Vec<Node<'a>> {
        let mut calls = Vec::new();
        self.index.walk(FACTORIES.map(str::to_owned).into(), |source, word| {
            walk_back(source, word, |summary| {
                calls.extend(summary.uses().filter_map(Node::called_by));
                summary.aliases()
            })
        });
        calls
    }
}

impl TupleAttributes {
    /// Adds all that `code` may give a class: members, attributes, keywords and words in strings.
    fn add_names_in(&mut self, code: Node) {
        let source = code.source();
        let is_in_class_body = source.is_class(source[code.statement()].scope());
        for node in code.subtree() {
            let is_target = !matches!(node.access(), Access::Read | Access::Parameter);
            let names = match node.kind() {
                Kind::Name if is_target && is_in_class_body => vec![node.text()],
                Kind::Attribute if is_target => Vec::from_iter(node.last_word()),
                Kind::Keyword => Vec::from_iter(node.as_keyword().map(|(label, _)| label)),
                _ => node
                    .string_tokens()
                    .iter()
                    .flat_map(|it| it.text.split(|c| !is_word_char(c)))
                    .collect(),
            };
            self.names.extend(names.into_iter().map(str::to_owned));
        }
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
