//! A file that refuses an older Python must still parse on it, or its message is never shown.
//!
//! ```python
//! if sys.version_info < (3, 9):
//!     sys.exit("This needs Python 3.9.")
//! ```

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::resolver::Resolver;
use super::summary::{Summary, names_given_to, walk_back};
use crate::syntax::{Kind, Node, ParameterKind, Source, StatementId, StatementKind, Version};

const VERSION_WORDS: [&str; 5] =
    ["version_info", "version", "hexversion", "python_version", "python_version_tuple"];

pub struct VersionGuard<'a> {
    resolver: Rc<Resolver<'a>>,
    newest_syntax: OnceCell<Option<Version>>,
}

impl<'a> VersionGuard<'a> {
    pub(super) fn new(resolver: Rc<Resolver<'a>>) -> Self {
        Self { resolver, newest_syntax: OnceCell::new() }
    }

    /// If the file has a guard, the newest Python whose syntax it needs already.
    pub fn newest_syntax(&self) -> Option<Version> {
        *self
            .newest_syntax
            .get_or_init(|| self.has_guard().then(|| newest_syntax_in(self.resolver.source)))
    }

    fn has_guard(&self) -> bool {
        let reads = self.reads_of_version();
        if reads.iter().any(|read| self.stops_on_older(read.statement())) {
            return true;
        }
        // The test may be far from the refusal, which then gives itself away by what it says.
        let is_tested = reads.iter().any(|&read| self.may_be_compared(read));
        self.complaints().any(|id| is_tested || self.is_under_imported_test(id))
    }

    /// `sys.version_info < (3, 9)` or `check(sys.version_info)`, and not a version that is only shown.
    fn may_be_compared(&self, read: Node<'a>) -> bool {
        let callee = read.passed_to().and_then(|(call, _)| call.child(0));
        // `"amd64" in sys.version` asks something else.
        let is_ordering = |outer: Node| {
            outer.is(Kind::Comparison)
                && outer.as_comparison().is_none_or(|(_, operator, _)| operator != "in")
        };
        read.ancestors().any(is_ordering)
            || callee.is_some_and(|it| self.resolver.is_of_project(it))
    }

    fn reads_of_version(&self) -> Vec<Node<'a>> {
        let (source, scopes) = (self.resolver.source, &self.resolver.scopes);
        if !source.has_word("sys") && !source.has_word("platform") {
            return Vec::new();
        }
        let (mut reads, mut holders) = (Vec::new(), Vec::new());
        for word in VERSION_WORDS {
            walk_back(source, word, |summary| {
                let is_holder = |node: Node<'a>| {
                    node.is(Kind::Name) && holders.contains(&scopes.variable(node))
                };
                let uses: Vec<_> =
                    summary.uses().filter(|&it| is_holder(it) || self.is_version(it)).collect();
                // current = sys.version_info[:2]
                let values = uses.iter().filter_map(|it| it.root().assigned_value());
                let mut names: Vec<_> =
                    values.flat_map(|value| names_given_to(value.bare())).collect();
                holders.extend(names.iter().map(|&name| scopes.variable(name)));
                names.extend(summary.renamed_imports());
                reads.extend(uses);
                names
            });
        }
        reads
    }

    /// Whether `node` is the version of Python, and not that of a library.
    fn is_version(&self, node: Node<'a>) -> bool {
        let names = self.resolver.imported_names(node);
        names.library_names().any(|name| match name.parts() {
            ["sys" | "platform", word] => VERSION_WORDS.contains(word),
            _ => false,
        })
    }

    /// For a statement that reads the version.
    fn stops_on_older(&self, id: StatementId) -> bool {
        let source = self.resolver.source;
        match source[id].kind {
            StatementKind::Assert => self.runs_at_start(id),
            StatementKind::If | StatementKind::Elif => {
                let clauses = source.clauses_from(id);
                let mut for_older = clauses.filter(|&clause| !self.is_for_newer(clause));
                for_older.any(|clause| source.inside(Some(clause)).any(|inner| self.stops(inner)))
            }
            _ => false,
        }
    }

    /// Whether a statement exits, or raises while the program is starting.
    fn stops(&self, id: StatementId) -> bool {
        let source = self.resolver.source;
        let is_exit = |node: Node<'a>| {
            let callee = node.bare().as_call().map_or(node, |(function, _)| function);
            let words = self.resolver.last_words(callee);
            words.iter().any(|word| matches!(*word, "exit" | "_exit" | "quit" | "SystemExit"))
        };
        match source[id].kind {
            StatementKind::Raise if self.runs_at_start(id) => true,
            StatementKind::Raise | StatementKind::Simple => {
                source.parse(id).and_then(Node::expression).is_some_and(is_exit)
            }
            _ => false,
        }
    }

    /// The statements that may tell the user at the start that this is the wrong Python.
    fn complaints(&self) -> impl Iterator<Item = StatementId> {
        let source = self.resolver.source;
        let mut statements = Vec::new();
        for word in ["Python", "python"] {
            let summary = Summary::of(source, word);
            let sentences = summary
                .strings()
                .filter(|it| !it.is_in_docstring() && it.string.text().contains(' '));
            statements.extend(sentences.map(|it| it.string.statement()));
        }
        statements.into_iter().filter(move |&id| {
            let is_for_newer = source.enclosing(id).any(|header| self.is_for_newer(header));
            self.gives_up(id) && !is_for_newer && self.runs_at_start(id)
        })
    }

    /// Whether a statement with a message ends the program, or the next ones under its `if` do.
    fn gives_up(&self, id: StatementId) -> bool {
        let source = self.resolver.source;
        // die(message) or parser.error(message)
        let call = source.parse(id).and_then(Node::expression).and_then(|it| it.bare().as_call());
        if let Some((callee, _)) = call {
            let definitions = self.resolver.sources(callee, |_| Vec::new());
            let exits = |function: &Node<'a>| {
                let has = |word| function.source().has_word_in(function.statement(), word);
                function.is(Kind::Def) && (has("exit") || has("SystemExit"))
            };
            if callee.last_word() == Some("error") || definitions.iter().any(exits) {
                return true;
            }
        }
        let is_under_test =
            source[id].parent().is_some_and(|header| source[header].kind != StatementKind::Def);
        let mut next =
            std::iter::successors(source.next_sibling(id), |&it| source.next_sibling(it));
        self.stops(id)
            || (is_under_test
                && !self.is_under_main(id)
                && next.any(|it| source[it].kind == StatementKind::Return || self.stops(it)))
    }

    /// `if __name__ == "__main__":` may print a banner, and then exits with the result of the program.
    fn is_under_main(&self, id: StatementId) -> bool {
        self.test_above(id).is_some_and(|test| test.subtree().any(|it| it.text() == "__name__"))
    }

    /// What the nearest `if` or `elif` around a statement tests.
    fn test_above(&self, id: StatementId) -> Option<Node<'a>> {
        let source = self.resolver.source;
        let is_test =
            |&id: &StatementId| matches!(source[id].kind, StatementKind::If | StatementKind::Elif);
        source.parse(source.enclosing(id).find(is_test)?)?.expression()
    }

    /// `if PY2:`, where another file has `PY2 = sys.version_info[0] == 2`.
    fn is_under_imported_test(&self, id: StatementId) -> bool {
        let Some(test) = self.test_above(id) else { return false };
        self.resolver.sources(test, |node| node.children().collect()).into_iter().any(|origin| {
            let source = origin.source();
            let statements =
                source.statements_of(origin.statement()).filter_map(|id| source.parse(id));
            statements.flat_map(Node::subtree).any(|node| self.is_version(node))
        })
    }

    /// `if sys.version_info >= (3, 13):`
    fn is_for_newer(&self, header: StatementId) -> bool {
        let test = self.resolver.source.parse(header).and_then(Node::expression);
        let Some((_, operator, bound)) = test.and_then(|test| test.bare().as_comparison()) else {
            return false;
        };
        let is_literal =
            bound.bare().subtree().all(|it| matches!(it.bare().kind(), Kind::Tuple | Kind::Int));
        operator.starts_with('>') && is_literal
    }

    /// Whether a statement is outside all functions, or in one that the top level may come to call.
    fn runs_at_start(&self, id: StatementId) -> bool {
        let source = self.resolver.source;
        let (mut pending, mut seen) = (vec![id], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let Some(function) = source[id].scope() else { return true };
            if let Some(name) = source.defined_name(function)
                && seen.insert(function)
            {
                let summary = Summary::of(source, name);
                let calls =
                    summary.uses().filter(|it| it.is(Kind::Name)).filter_map(Node::called_by);
                pending.extend(calls.map(Node::statement));
            }
        }
        false
    }
}

/// As far as our fixes are concerned, which write f-strings and `/`.
fn newest_syntax_in(source: &Source) -> Version {
    let signatures = source.containing("/").filter(|&id| source[id].kind == StatementKind::Def);
    let mut parameters = source.candidates(signatures).flat_map(Node::parameters);
    if parameters.any(|parameter| parameter.parameter_kind() == ParameterKind::Slash) {
        return Version(8);
    }
    Version(if source.has_f_string() { 6 } else { 0 })
}
