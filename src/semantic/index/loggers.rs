//! What looks like a logger, and who mocks one or one of its methods.

use super::Index;
use super::patches::module_before_gap;
use super::search::{Relation, Rows};
use super::subjects::{Subject, is_receiver};
use crate::semantic::Answer;
use crate::semantic::summary::{InString, Qualifier, Summary, uses_of};
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node, Source};

/// From the name of a method to the loggers on which it is replaced. A logger that is called `__name__`
/// is known by its file, and any other by the word. Every row also has [`Subject::AnyObject`].
const LOGGER_PATCHES: Relation = Relation {
    name: "logger patches",
    read: |index, source, word| index.read_logger_patches(source, word),
};

/// From `patch` or `setattr` to the loggers on which a method is replaced whose name is a variable.
const COMPUTED_PATCHES: Relation = Relation {
    name: "computed logger patches",
    read: |index, source, word| index.read_computed_patches(source, word),
};

/// Whether the calls of a method are looked at on a mock, as by `log.info.assert_called_with(...)`.
const INSPECTED_CALLS: Relation = Relation {
    name: "inspected calls",
    read: |_, source, word| {
        let summary = Summary::of(source, word);
        let mut attributes = summary.uses().filter_map(|method| method.user()?.as_attribute());
        let is_of_mock = |name: &str| {
            ["assert_", "call_args", "mock_calls"].iter().any(|it| name.starts_with(it))
        };
        Rows::word_if(attributes.any(|(_, name)| is_of_mock(name)))
    },
};

/// Whether a class is passed to a call, as in `Mock(spec=Logger)`.
const MOCKED_CLASSES: Relation = Relation {
    name: "mocked classes",
    read: |_, source, word| {
        let summary = Summary::of(source, word);
        let mut callees =
            summary.uses().filter_map(|class| class.passed_to()?.0.child(0)?.last_word());
        Rows::word_if(callees.any(|name| name.ends_with("Mock") || name == "create_autospec"))
    },
};

/// Whether an attribute is given a value from outside its class.
const REPLACED_ATTRIBUTES: Relation = Relation {
    name: "replaced attributes",
    read: |index, source, word| Rows::word_if(index.replaces_attribute(source, word)),
};

impl<'a> Index<'a> {
    /// Linters go by the name, so that counts as well as where the value comes from.
    pub(in crate::semantic) fn looks_like_logger(&self, node: Node<'a>) -> bool {
        let callee = |node: Node<'a>| node.as_call().map_or(node, |(function, _)| function);
        let sources = self.resolver.sources(node, |_| Vec::new());
        sources.into_iter().map(callee).any(|origin| {
            origin.last_word().is_some_and(is_logger_name) || self.is_from_logging(origin)
        })
    }

    pub(in crate::semantic) fn is_from_logging(&self, node: Node<'a>) -> bool {
        if !matches!(node.bare().kind(), Kind::Name | Kind::Attribute) {
            return false;
        }
        let meanings = self.resolver.meanings(node);
        matches!(&meanings.symbols[..], [Symbol::Library(name)] if name.parts().starts_with(&["logging"]))
    }

    /// Whether any file replaces `method` on that logger. `None` is the root logger.
    pub(in crate::semantic) fn is_logger_patched(
        &self,
        logger: Option<Node<'a>>,
        method: &str,
    ) -> Answer {
        let mut subjects = vec![Subject::Word];
        if let Some(logger) = logger.filter(|&it| !self.is_from_logging(it)) {
            subjects.extend(self.homes_of(logger).unwrap_or_else(|| vec![Subject::AnyObject]));
        }
        let computed = ["patch", "setattr"].map(|it| self.holds(&COMPUTED_PATCHES, it, &subjects));
        Answer::any(computed.into_iter().chain([self.holds(&LOGGER_PATCHES, method, &subjects)]))
    }

    /// Whether any file may pass a mock where an annotation asks for a logger.
    pub(in crate::semantic) fn has_mock_logger(&self, method: &str) -> Answer {
        let by_calls = self.holds(&INSPECTED_CALLS, method, &[Subject::Word]);
        Answer::any([by_calls, self.holds(&MOCKED_CLASSES, "Logger", &[Subject::Word])])
    }

    /// Whether any file has `worker.name = mock` or `patch.object(worker, "name")`, on any object.
    pub(in crate::semantic) fn is_attribute_replaced(&self, name: &str) -> Answer {
        self.holds(&REPLACED_ATTRIBUTES, name, &[Subject::Word])
    }

    /// The files that make a logger, if each does so by `getLogger(__name__)`.
    fn homes_of(&self, logger: Node<'a>) -> Option<Vec<Subject>> {
        let mut makers = self.resolver.sources(logger, |_| Vec::new());
        makers.retain(|it| !matches!(it.kind(), Kind::Name | Kind::Attribute));
        let home_of = |maker: Node<'a>| {
            let (function, arguments) = maker.as_call()?;
            let is_own = matches!(arguments[..], [name] if name.bare().text() == "__name__");
            (is_own && self.is_from_logging(function)).then(|| self.own_module(maker.source()))
        };
        let homes: Vec<_> = makers.into_iter().map(home_of).collect::<Option<_>>()?;
        (!homes.is_empty()).then_some(homes)
    }

    fn read_logger_patches(&self, source: &'a Source, method: &str) -> Rows<'a> {
        let summary = Summary::of(source, method);
        // log.info = mock
        let mut owners: Vec<Node> = summary.stores().filter_map(Node::object).collect();
        // patch.multiple(log, info=mock)
        let by_keyword = summary.keyword_calls().filter(|&call| self.is_patcher_call(call));
        owners.extend(by_keyword.filter_map(|call| call.child(1)));
        let mut subjects = Vec::new();
        for word in summary.strings().filter(|word| word.ends_literal() && !word.is_in_docstring())
        {
            match word.qualifier() {
                None => owners.extend(self.object_beside(&word)),
                Some(Qualifier::Whole(dotted) | Qualifier::Ending(dotted)) => {
                    subjects.extend(self.loggers_spelt(source, dotted));
                }
                Some(Qualifier::Computed) => {}
            }
        }
        self.rows_for_loggers(owners, subjects)
    }

    /// `patch.object(log, level)` or `patch(f"app.log.{level}")`
    fn read_computed_patches(&self, source: &'a Source, word: &str) -> Rows<'a> {
        let (mut owners, mut subjects) = (Vec::new(), Vec::new());
        for call in
            uses_of(source, word).into_iter().filter_map(|it| it.with_attributes().called_by())
        {
            let Some(first) = call.child(1).map(Node::bare) else { continue };
            if let Some(dotted) = module_before_gap(first) {
                subjects.extend(self.loggers_spelt(source, dotted));
            } else if call.child(2).is_some_and(|name| name.as_text().is_none())
                && self.looks_like_logger(first)
            {
                owners.push(first);
            }
        }
        self.rows_for_loggers(owners, subjects)
    }

    fn rows_for_loggers(&self, owners: Vec<Node<'a>>, mut subjects: Vec<Subject>) -> Rows<'a> {
        let may_be_logger = |&owner: &Node<'a>| {
            !self.is_a_module(owner)
                && (self.looks_like_logger(owner) || self.is_patched_parameter(owner))
        };
        for owner in owners.into_iter().filter(may_be_logger) {
            subjects.extend(self.homes_of(owner).unwrap_or_else(|| vec![Subject::Word]));
        }
        if !subjects.is_empty() {
            subjects.push(Subject::AnyObject);
        }
        subjects.into()
    }

    /// `def capture(target): monkeypatch.setattr(target, "info", keep)`
    fn is_patched_parameter(&self, owner: Node<'a>) -> bool {
        let is_patched = owner.passed_to().is_some_and(|(call, _)| self.is_patcher_call(call));
        if !is_patched || !owner.is(Kind::Name) || is_receiver(owner) {
            return false;
        }
        let scopes = &self.resolver.scopes;
        scopes.is_parameter(&scopes.variable(owner))
    }

    /// The `log` of `patch.object(log, "info")` or `mocker.spy(log, "info")`.
    fn object_beside(&self, word: &InString<'a>) -> Option<Node<'a>> {
        let (call, 1) = word.string.passed_to()? else { return None };
        let is_patch = word.is_whole_literal() && !self.is_only_looked_up(word.string);
        Some(call.child(1)?.argument_value()).filter(|_| is_patch)
    }

    /// For the `app.log` of `patch("app.log.info")`.
    fn loggers_spelt(&self, source: &'a Source, dotted: &'a str) -> Vec<Subject> {
        let meanings = self.resolver.meanings_of_dotted(source, dotted);
        let writes = self.resolver.writes_of(&meanings.symbols);
        if let [write] = writes[..]
            && let Some(value) = write.parent().and_then(Node::assigned_value)
            && self.looks_like_logger(write)
        {
            return self.homes_of(value).unwrap_or_else(|| vec![Subject::Word]);
        }
        // A patch of the module's own functions is found as that of any library is.
        let last_word = dotted.rsplit('.').next().unwrap_or(dotted);
        let is_logger = is_logger_name(last_word) && last_word != "logging";
        Vec::from_iter(is_logger.then_some(Subject::Word))
    }

    fn is_a_module(&self, node: Node<'a>) -> bool {
        match self.resolver.meanings(node).only() {
            Some(Symbol::Library(name)) => name.parts().len() == 1,
            other => matches!(other, Some(Symbol::Module(_))),
        }
    }

    fn replaces_attribute(&self, source: &'a Source, name: &str) -> bool {
        let summary = Summary::of(source, name);
        let is_object = |owner: Node<'a>| !self.is_a_module(owner);
        let is_patch = |word: InString<'a>| {
            let is_target =
                word.string.passed_to().is_some_and(|(call, _)| self.is_patcher_call(call));
            match word.qualifier() {
                _ if !is_target || !word.ends_literal() => false,
                None => self.object_beside(&word).is_some_and(is_object),
                Some(Qualifier::Whole(dotted)) => {
                    let meanings = self.resolver.meanings_of_dotted(source, dotted);
                    !matches!(meanings.only(), Some(Symbol::Module(_)))
                }
                Some(_) => true,
            }
        };
        summary
            .stores()
            .filter_map(Node::object)
            .any(|owner| !is_receiver(owner) && is_object(owner))
            || summary.strings().any(is_patch)
            || summary.keyword_calls().any(|call| self.is_patcher_call(call))
    }
}

/// `log`, `_LOG`, `access_log` or `getLogger`, but not `dialog`.
fn is_logger_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.split('_').any(|word| word == "log" || word.ends_with("logger") || word == "logging")
}
