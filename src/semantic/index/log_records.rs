//! Who reads more of a log record than its finished message.
//!
//! Nothing proves that an object is a record, so its name counts. A name only ever adds caution.

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::{Subject, is_receiver};
use crate::semantic::Answer;
use crate::semantic::summary::{InString, Summary};
use crate::syntax::{Kind, Node, Source, StatementId, StatementKind};

/// From an attribute of a record to the modules for whose records it is used, or to the word for all.
const RECORD_USES: Relation = Relation {
    name: "record uses",
    read: |index, source, word| index.read_record_uses(source, word),
};

/// Whether a word is in code, or ends a string as the name of a class in a logging config does.
const NAMED: Relation = Relation {
    name: "named",
    read: |_, source, word| {
        let summary = Summary::of(source, word);
        let is_quoted = summary.strings().any(|it| it.ends_literal() && !it.is_in_docstring());
        Rows::word_if(is_quoted || summary.uses().chain(summary.imports()).next().is_some())
    },
};

/// The methods of filters, handlers and formatters, which are given a record.
const HOOKS: [&str; 6] = ["filter", "emit", "handle", "format", "formatMessage", "prepare"];
/// What code calls a record, or the place where a test finds one.
const RECORD_NAMES: [&str; 3] = ["record", "records", "call_args"];
/// A file with none of these words has nothing to do with records.
const RECORD_WORDS: [&str; 8] = [
    "Filter",
    "Handler",
    "StreamHandler",
    "Formatter",
    "LogRecord",
    "addFilter",
    "caplog",
    "assertLogs",
];

impl<'a> Index<'a> {
    pub(in crate::semantic) fn is_named_anywhere(&self, word: &str) -> Answer {
        self.holds(&NAMED, word, &[Subject::Word])
    }

    /// Whether any file may use the `msg` or the `args` of a record that this module logs.
    pub(in crate::semantic) fn reads_log_records(&self) -> Answer {
        let mut subjects = Subject::naming(self.resolver.own_file());
        subjects.push(Subject::Word);
        Answer::any(["msg", "args", "__dict__"].map(|it| self.holds(&RECORD_USES, it, &subjects)))
    }

    fn read_record_uses(&self, source: &'a Source, word: &str) -> Rows<'a> {
        // Many things that are called `record` have `args`, and few have a `msg`.
        if word != "msg" && !RECORD_WORDS.iter().any(|it| source.has_word(it)) {
            return Rows::default();
        }
        let summary = Summary::of(source, word);
        if word == "msg" && summary.strings().any(|it| is_in_log_format(&it)) {
            return vec![Subject::Word].into();
        }
        let attributes = summary.uses_in(|id| may_hold_record(source, id)).chain(summary.stores());
        // getattr(record, "msg")
        let beside_name = summary.strings().filter(InString::is_whole_literal).filter_map(|it| {
            let (call, 1) = it.string.passed_to()? else { return None };
            call.child(1)
        });
        let objects = attributes.filter_map(Node::object).chain(beside_name);
        let mut subjects = Vec::new();
        for object in objects {
            if self.is_handed_a_record(object) && !is_picked_by_name(object) {
                return vec![Subject::Word].into();
            }
            if subjects.is_empty()
                && (self.is_handed_a_record(object) || self.is_captured_record(object))
            {
                subjects = self.modules_used_by(source);
            }
        }
        subjects.into()
    }

    /// A test, or a filter for one logger, is about its own file and those that it imports from.
    fn modules_used_by(&self, source: &'a Source) -> Vec<Subject> {
        let mut modules = vec![self.own_module(source)];
        for item in source.import_items() {
            let module = item.root().imported_module().or(item.imported_label().map(Node::text));
            modules.extend(module.into_iter().flat_map(|it| self.modules_imported(source, it)));
            let Some(name) = item.bound_name() else { continue };
            modules.extend(self.modules_of(name));
            let definitions = self.resolver.writes_of(&self.resolver.meanings(name).symbols);
            modules.extend(definitions.iter().map(|it| self.own_module(it.source())));
        }
        modules
    }

    /// The parameter of a filter, a handler or a formatter, or of one of their helpers.
    fn is_handed_a_record(&self, object: Node<'a>) -> bool {
        if !object.is(Kind::Name) || is_receiver(object) {
            return false;
        }
        let (source, id, scopes) = (object.source(), object.statement(), &self.resolver.scopes);
        scopes.is_parameter(&scopes.variable(object))
            && (object.text() == "record" || is_in_hook(source, id) || source.has_word("addFilter"))
    }

    /// `caplog.records[0]`, or the `entry` of `for entry in logs.records`.
    fn is_captured_record(&self, object: Node<'a>) -> bool {
        let is_named_so = |node: Node| node.subtree().any(|it| RECORD_NAMES.contains(&it.text()));
        if !object.is(Kind::Name) {
            return is_named_so(object);
        }
        let scopes = &self.resolver.scopes;
        let variable = scopes.variable(object);
        scopes.writes(&variable).iter().any(|write| is_named_so(write.root()))
    }
}

/// `"%(levelname)s %(msg)s"`, or `format="{msg}"`
fn is_in_log_format(word: &InString) -> bool {
    let is_field = word.before.ends_with("%(") || word.before.ends_with('{');
    let is_for_logging = |call: Node| {
        matches!(call.child(0).and_then(Node::last_word), Some("basicConfig" | "Formatter"))
    };
    let has_other_field =
        ["(levelname)", "(asctime)"].iter().any(|it| word.string.text().contains(it));
    is_field
        && (has_other_field
            || word.string.passed_to().is_some_and(|(call, _)| is_for_logging(call)))
}

/// Judged without parsing: the function, or the module, has a word that goes with records.
fn may_hold_record(source: &Source, id: StatementId) -> bool {
    let around = source[id].scope().map_or(source.all(), |scope| source.statements_of(scope));
    let has_word = |word: &&str| !source.mentions(word, around.clone()).is_empty();
    RECORD_NAMES.iter().any(has_word) || source.has_word("addFilter") || is_in_hook(source, id)
}

/// Whether a statement is in such a method, of a class whose header says that it is for logging.
fn is_in_hook(source: &Source, id: StatementId) -> bool {
    let Some(method) = source[id].scope() else { return false };
    let Some(class) = source[method].scope() else { return false };
    let header = &source.text()[source[class].span()];
    ["Filter", "Handler", "Formatter"].iter().any(|kind| header.contains(kind))
        && source.has_word("logging")
        && source.defined_name(method).is_some_and(|name| HOOKS.contains(&name))
}

/// Whether a use of `record` runs only after `record.name == ...` has held.
fn is_picked_by_name(record: Node) -> bool {
    let source = record.source();
    let earlier_operands =
        record.ancestors().filter(|it| it.is(Kind::And)).filter_map(|it| it.child(0));
    let headers =
        source.enclosing(record.statement()).filter(|&id| source[id].kind == StatementKind::If);
    let tests = headers.filter_map(|id| source.parse(id)?.expression());
    earlier_operands.chain(tests).any(|test| {
        let Some((left, operator, _)) = test.bare().as_comparison() else { return false };
        operator == "=="
            && left
                .bare()
                .as_attribute()
                .is_some_and(|(it, name)| (it.bare().text(), name) == (record.text(), "name"))
    })
}
