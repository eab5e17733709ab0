//! Whether a logging call reaches the standard library's logger, and who may see its record.

use super::{Logging, LoggingCall};
use crate::semantic::symbol::Symbol;
use crate::semantic::types::Class;
use crate::semantic::{Answer, QualifiedName, Type};
use crate::syntax::{Kind, Node, ParameterKind};

/// Their loggers fill a template with `str.format`.
const BRACE_LIBRARIES: [&[&str]; 3] = [&["loguru"], &["logbook"], &["twisted", "logger"]];
/// How many variables and attributes are followed to a logger.
const DEEPEST_ALIAS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// The standard library's logger, which no test mocks.
    Standard,
    /// It is known to do something else with its arguments.
    Foreign,
    Unknown,
}

impl<'a> Logging<'a> {
    pub fn receiver_of(&self, found: &LoggingCall<'a>) -> Receiver {
        let is_standard = match self.names.library(found.function) {
            Some(name) if matches!(name.parts(), ["logging", _]) => {
                !self.names.may_be_mocked(found.function)
            }
            _ => found.function.object().is_some_and(|it| self.is_standard(it, DEEPEST_ALIAS)),
        };
        if is_standard && !self.may_have_other_method(found) {
            Receiver::Standard
        } else if !is_standard && self.is_foreign(found) {
            Receiver::Foreign
        } else {
            Receiver::Unknown
        }
    }

    /// Whether a filter, a handler or a test may read a record's template or its arguments.
    pub fn may_see_template(&self) -> bool {
        let index = &self.names.index;
        let get_message = QualifiedName::new(&["logging", "LogRecord", "getMessage"]);
        index.reads_log_records() != Answer::No
            || index.is_named_anywhere("setLogRecordFactory") != Answer::No
            || index.is_patched_elsewhere(&get_message) != Answer::No
    }

    /// Whether a handler may keep a record, and format it only after its arguments have changed.
    pub fn may_format_later(&self) -> bool {
        let is_used = |handler| self.names.index.is_named_anywhere(handler) != Answer::No;
        ["MemoryHandler", "BufferingHandler"].into_iter().any(is_used)
    }

    /// Whether a test may keep records, and ask for their messages once the code has returned.
    pub fn may_be_captured(&self) -> bool {
        let is_used = |word| self.names.index.is_named_anywhere(word) != Answer::No;
        ["caplog", "getMessage"].into_iter().any(is_used)
    }

    pub(super) fn is_typed_as_logger(&self, node: Node<'a>) -> bool {
        self.types.value_of(node).library_class() == Some(Class::Logger)
    }

    fn is_standard(&self, node: Node<'a>, depth: usize) -> bool {
        let (node, Some(depth)) = (node.bare(), depth.checked_sub(1)) else { return false };
        let are_standard =
            |values: Vec<Node<'a>>| values.into_iter().all(|it| self.is_standard(it, depth));
        let is_logger =
            self.is_typed_as_logger(node) || self.values_behind(node).is_some_and(are_standard);
        is_logger && !self.may_be_replaced(node)
    }

    /// All that a variable is assigned, or that the classes of an object put in one of its attributes.
    fn values_behind(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        let Some((object, name)) = node.as_attribute() else {
            return self.types.flow.only_value(node).map(|value| vec![value]);
        };
        let class = self.types.class_of_owner(object)?;
        let values = self.types.classes.all_values_of_attribute(class, name)?;
        (!values.is_empty()).then_some(values)
    }

    /// A mock would keep to an annotation, and still record other arguments.
    fn may_be_replaced(&self, logger: Node<'a>) -> bool {
        let (names, index) = (&self.names, &self.names.index);
        let is_replaced = |part: Node<'a>| match (part.as_attribute(), part.kind()) {
            (Some((object, name)), _) if !self.is_module(object) => {
                index.is_attribute_replaced(name) != Answer::No
            }
            (_, Kind::Name | Kind::Attribute) => {
                // A test may import the module while `getLogger` is patched.
                let is_patched = |name| index.is_patched_elsewhere(&name) != Answer::No;
                !names.is_stable(part)
                    || names.may_be_mocked(part)
                    || names.library(part).is_some_and(is_patched)
            }
            _ => false,
        };
        names
            .resolver
            .sources(logger, |call| call.children().take(1).collect())
            .into_iter()
            .any(is_replaced)
    }

    fn is_module(&self, node: Node<'a>) -> bool {
        matches!(self.names.symbol_at(node, node), Some(Symbol::Module(_) | Symbol::Library(_)))
    }

    /// By a patch, or by a subclass that the logger may be of.
    fn may_have_other_method(&self, found: &LoggingCall<'a>) -> bool {
        let (index, logger) = (&self.names.index, found.function.object());
        let is_patched = |method| index.is_logger_patched(logger, method) != Answer::No;
        let passed_on_to = match found.method {
            "exception" => "error",
            "warn" => "warning",
            "fatal" => "critical",
            _ => "log",
        };
        if [found.method, passed_on_to, "log", "_log"].into_iter().any(is_patched) {
            return true;
        }
        let is_declared = logger.is_some_and(|it| self.rests_on_annotation(it, DEEPEST_ALIAS));
        if is_declared && index.has_mock_logger(found.method) != Answer::No {
            return true;
        }
        let is_installed = index.is_named_anywhere("setLoggerClass") != Answer::No;
        if !is_declared && !is_installed {
            return false;
        }
        match self.types.classes.hierarchy.is_overridden_below_logger(found.method) {
            Some(is_overridden) => is_overridden,
            // The class that is installed is not the project's.
            None => is_installed,
        }
    }

    /// `self.log = log` rests on the annotation of the parameter.
    fn rests_on_annotation(&self, node: Node<'a>, depth: usize) -> bool {
        let (node, Some(depth)) = (node.bare(), depth.checked_sub(1)) else { return true };
        if self.is_typed_as_logger(node) {
            return self.types.of(node).contains(Type::DECLARED);
        }
        self.values_behind(node).into_iter().flatten().any(|it| self.rests_on_annotation(it, depth))
    }

    fn is_foreign(&self, found: &LoggingCall<'a>) -> bool {
        let (resolver, source) = (&self.names.resolver, found.call.source());
        let is_brace_library =
            |name: &QualifiedName| BRACE_LIBRARIES.iter().any(|it| name.parts().starts_with(it));
        let Some(logger) = found.function.object() else { return false };
        // `logger.bind(user=user)` is a logger of the same library.
        let callee_or_owner = |call: Node<'a>| match call.as_call() {
            Some((function, _)) => {
                [Some(function), function.object()].into_iter().flatten().collect()
            }
            None => Vec::new(),
        };
        let origins = resolver.sources(logger, callee_or_owner);
        let mut imports = source.import_items().filter_map(|item| resolver.import_path(item));
        origins.iter().any(|&it| resolver.meanings(it).library_names().any(is_brace_library))
            || imports.any(|name| is_brace_library(&name))
            || self
                .types
                .estimate_of(logger)
                .class()
                .is_some_and(|it| self.formats_otherwise(it, found.method))
    }

    /// Whether a class of the project has no `*args` to take the values, or fills in braces.
    fn formats_otherwise(&self, class: Node<'a>, method: &str) -> bool {
        let hierarchy = &self.types.classes.hierarchy;
        let nearest = |name: &str| {
            let classes = hierarchy.ancestry(class).classes.clone();
            classes
                .into_iter()
                .find_map(|class| hierarchy.bindings(class, name).pop())
                .map(Node::root)
        };
        let takes_values = |function: Node| {
            let is_star = |it: &Node| it.parameter_kind() == ParameterKind::Star;
            function.parameters().find(is_star).is_some_and(|it| it.bound_name().is_some())
        };
        let uses_braces =
            |function: Node| function.source().has_word_in(function.statement(), "format");
        let own = nearest(method).filter(|it| it.is(Kind::Def));
        own.is_some_and(|function| !takes_values(function))
            || [method, "log", "_log"].into_iter().filter_map(nearest).any(uses_braces)
    }
}
