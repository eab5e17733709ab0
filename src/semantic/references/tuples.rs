//! The attributes that the project's subclasses of `tuple` may have.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::context::{ends_line, split_off_dotted_name};
use super::{Nominated, References, Search, Sieve};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Mention, Node, Source, StatementId, StatementKind, is_word_char};

const TUPLE_BASES: [&str; 4] = ["tuple", "Tuple", "NamedTuple", "namedtuple"];
/// No base list is this long, in bytes.
const LONGEST_HEADER: usize = 2_000;

const BASES: Sieve = Sieve { name: "bases", by_text: may_be_base, by_outline: may_make_class };

#[derive(Default)]
pub(super) struct TupleClasses {
    words: FxHashSet<String>,
    may_have_any: bool,
    /// Some named tuple gets its fields at run time, as from the columns of a query.
    may_have_any_field: bool,
}

impl<'a> References<'a> {
    /// Whether a subclass of `tuple` in the project may have a method, or a field, called `name`.
    pub(in crate::semantic) fn may_be_tuple_attribute(&self, name: &str, is_called: bool) -> bool {
        let shared = &self.shared.tuple_classes;
        if shared.get().is_none() {
            _ = shared.set(self.find_tuple_classes());
        }
        // The snapshot may lack the text under analysis, as it lacks an editor's buffer.
        let own = || self.own_tuple_classes.get_or_init(|| self.find_own_tuple_classes());
        shared.get().is_none_or(|classes| classes.may_have(name, is_called))
            || own().may_have(name, is_called)
    }

    fn find_own_tuple_classes(&self) -> TupleClasses {
        let source = self.resolver.source;
        TupleClasses::gather(|base, found| {
            let mentions = sieve_for(base).mentions_in(source, base);
            self.add_subclasses(source, &mentions, base, found)
        })
    }

    fn find_tuple_classes(&self) -> TupleClasses {
        TupleClasses::gather(|base, found| {
            let mut names = Vec::new();
            for nominee in self.nominees(Search::new(sieve_for(base), base)).iter() {
                // A file with a broken outline defines nothing, since it cannot be run.
                if matches!(nominee.content, Nominated::Broken) {
                    continue;
                }
                match self.open(nominee) {
                    Some((source, mentions)) => {
                        names.extend(self.add_subclasses(source, mentions, base, found));
                    }
                    None => found.may_have_any = true,
                }
                if found.may_have_anything() {
                    break;
                }
            }
            names
        })
    }

    /// Notes the words of each class that derives from `base`. Returns the new names for tuple classes.
    fn add_subclasses(
        &self,
        source: &'a Source,
        mentions: &[Mention],
        base: &str,
        found: &mut TupleClasses,
    ) -> Vec<String> {
        let is_factory = is_factory(base);
        let mut names = Vec::new();
        for &mention in mentions {
            let Some(root) = source.parse(mention.statement) else { continue };
            let renamed = root
                .aliases()
                .filter(|alias| alias.is_renamed() && alias.span().start == mention.offset);
            names.extend(renamed.filter_map(Node::bound_name).map(|name| name.text().to_owned()));
            let Some(node) = source.expression_at(mention) else { continue };
            if is_factory && let Some((_, arguments)) = node.called_by().and_then(Node::as_call) {
                found.add_words(root.text());
                let fields = arguments.get(1).map(|fields| fields.argument_value());
                found.may_have_any_field |= fields.is_some_and(|fields| !is_spelt_out(fields));
            }
            if root.is(Kind::Class) {
                self.add_class(source, mention.statement, found);
                names.extend(root.bound_name().map(|name| name.text().to_owned()));
            } else if let Some((target, value)) = root.as_assignment() {
                let is_new_class = is_factory && node.called_by().is_some();
                if target.is(Kind::Name) && (is_new_class || value.bare() == node) {
                    names.push(target.text().to_owned());
                }
            }
        }
        names
    }

    /// A class has the attributes of its other bases too.
    fn add_class(&self, source: &'a Source, class: StatementId, found: &mut TupleClasses) {
        let (mut pending, mut seen) = (vec![(source, class)], FxHashSet::default());
        while let Some((source, class)) = pending.pop() {
            if !seen.insert((source, class)) {
                continue;
            }
            found.add_words(&source.text()[source.extent(class)]);
            let bases = source.parse(class).into_iter().flat_map(Node::class_arguments);
            for symbol in bases.flat_map(|base| self.resolver.meanings(base).symbols.clone()) {
                let Symbol::Variable(variable) = symbol else { continue };
                let headers =
                    self.resolver.scopes.writes(&variable).iter().map(|write| write.statement());
                let classes =
                    headers.filter(|&id| variable.source[id].kind == StatementKind::Class);
                pending.extend(classes.map(|id| (variable.source, id)));
            }
        }
    }
}

impl TupleClasses {
    /// `add` notes the classes that derive from one base, and returns their names.
    fn gather(add: impl Fn(&str, &mut Self) -> Vec<String>) -> Self {
        let mut found = Self::default();
        let mut pending = VecDeque::from(TUPLE_BASES.map(str::to_owned));
        let mut seen = FxHashSet::default();
        while let Some(base) = pending.pop_front()
            && !found.may_have_anything()
        {
            if seen.insert(base.clone()) {
                pending.extend(add(&base, &mut found));
            }
        }
        found
    }

    fn add_words(&mut self, code: &str) {
        for word in code.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()) {
            if !self.words.contains(word) {
                self.words.insert(word.to_owned());
            }
        }
    }

    fn may_have_anything(&self) -> bool {
        self.may_have_any
            || self.words.contains("__getattr__")
            || self.words.contains("__getattribute__")
    }

    fn may_have(&self, name: &str, is_called: bool) -> bool {
        self.may_have_anything()
            || (self.may_have_any_field && !is_called)
            || self.words.contains(name)
    }
}

/// `"a b"`, `["a", "b"]` or `[("a", int)]`
fn is_spelt_out(fields: Node) -> bool {
    let is_name = |field: Node| field.children().next().unwrap_or(field).is(Kind::String);
    match fields.kind() {
        Kind::List | Kind::Tuple => fields.children().all(is_name),
        _ => fields.is(Kind::String) && fields.children().next().is_none(),
    }
}

fn is_factory(word: &str) -> bool {
    word.eq_ignore_ascii_case("namedtuple")
}

fn sieve_for(base: &str) -> &'static Sieve {
    if is_factory(base) { &Sieve::ALL } else { &BASES }
}

/// `class A(base)`, `import base as b` or `b = base`. Any other statement may be huge, and is not parsed.
fn may_make_class(source: &Source, mention: Mention, base: &str) -> bool {
    let statement = &source[mention.statement];
    match statement.kind {
        StatementKind::Simple => {
            let rest = &source.text()[mention.offset + base.len()..statement.span().end];
            let next = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ')');
            next.is_empty() || next.starts_with('#')
        }
        kind => kind == StatementKind::Class || kind.is_import(),
    }
}

/// Whether a word may stand in a list of bases, or be given another name.
fn may_be_base(before: &str, after: &str) -> bool {
    let is_in_list = |c: char| is_word_char(c) || c.is_whitespace() || ".,[]\\".contains(c);
    let nearby = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_HEADER))..];
    let next = after.trim_start_matches([' ', '\t']);
    let is_assigned = || split_off_dotted_name(nearby).0.trim_end().ends_with('=');
    if next.starts_with("as ") || (ends_line(after) && is_assigned()) {
        return true;
    }
    if !next.starts_with([',', ')', '[', '#', '\r', '\n']) {
        return false;
    }
    let list_start = nearby.trim_end_matches(is_in_list);
    let Some(head) = list_start.strip_suffix('(') else {
        // A call or a comment among the bases hides where they start.
        let header = list_start.rsplit_once(':').map_or(list_start, |(_, since_colon)| since_colon);
        return list_start.ends_with([')', '#']) && header.contains("class");
    };
    head.ends_with(']')
        || head.trim_end().trim_end_matches(is_word_char).trim_end().ends_with("class")
}
