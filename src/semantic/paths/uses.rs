//! What the code around a path does with it, and whether a `Path` would serve there as text does.

use super::functions::{Need, Outcome, PATH_FUNCTIONS, Parameter, PathFunction};
use super::spelling::{read_format_template, read_percent_template, sketch_of_string};
use super::{PathOp, Paths};
use crate::syntax::{Access, Kind, Literal, Node, StatementKind};

/// Each argument looks at all the others, so a longer call is not examined.
const MOST_ARGUMENTS: usize = 64;

#[derive(Clone, Copy)]
pub enum PathUse<'a> {
    /// An argument of a function in the table.
    Argument(PathArgument<'a>),
    /// A format field, or an operator or method of another `Path`.
    Accepted(Need),
    /// A test that expects it to be empty or `None` at times, or asks for its type.
    Tested,
    /// Anything else, which may need a `str`.
    Other,
}

#[derive(Clone, Copy)]
pub struct PathArgument<'a> {
    pub call: Node<'a>,
    pub function: &'static PathFunction,
    pub need: Need,
    /// It comes first and has no keyword, so it could be the receiver of a method.
    pub is_first: bool,
}

impl<'a> Paths<'a> {
    pub fn use_of(&self, path: Node<'a>) -> PathUse<'a> {
        let Some(user) = path.user() else {
            return PathUse::Other;
        };
        if user.is(Kind::Call) && user.children().nth(MOST_ARGUMENTS).is_some() {
            return PathUse::Other;
        }
        if is_formatted_as_text(path) {
            return PathUse::Accepted(Need::Spelling);
        }
        if self.is_tested(path, user) {
            return PathUse::Tested;
        }
        if let Some(need) = self.need_of_other_path(path, user) {
            return PathUse::Accepted(need);
        }
        self.as_path_argument(path).map_or(PathUse::Other, PathUse::Argument)
    }

    /// Whether the last part is cut from a path, there or by way of its variable.
    pub fn is_cut_later(&self, path: Node<'a>) -> bool {
        self.with_later_reads(path).into_iter().any(|read| {
            let mut chains = read.ancestors().map(|outer| self.chain(outer));
            let first = chains.find(|chain| chain.base.bare() == read && !chain.steps.is_empty());
            first.is_some_and(|chain| {
                matches!(chain.steps[0].op, PathOp::Dirname | PathOp::Parent | PathOp::Parents(_))
            })
        })
    }

    /// Whether text may be put straight after a path, there or by way of its variable.
    pub fn is_added_to_later(&self, path: Node<'a>) -> bool {
        self.with_later_reads(path).into_iter().any(|read| {
            let operation = read.user().and_then(Node::as_binary);
            matches!(operation, Some((left, "+", _)) if left.holds(read))
                || is_formatted_as_text(read)
        })
    }

    /// An expression, and the reads of the variable that it is assigned to.
    fn with_later_reads(&self, value: Node<'a>) -> Vec<Node<'a>> {
        let mut found = vec![value];
        if let Some((target, _)) = value.user().and_then(Node::as_assignment)
            && target.is(Kind::Name)
        {
            let variable = self.scopes.variable(target);
            let occurrences = self.scopes.occurrences(&variable);
            found.extend(occurrences.iter().filter(|name| name.access().reads()));
        }
        found
    }

    /// The row of the table for what a call calls.
    pub fn function_of(&self, call: Node<'a>) -> Option<&'static PathFunction> {
        let resolved = self.names.resolve(call.as_call()?.0)?;
        let parts = resolved.name.parts();
        let is_named = |row: &&PathFunction| {
            row.name.ends_with(parts.last().copied().unwrap_or_default())
                && row.name.split('.').eq(parts.iter().copied())
        };
        PATH_FUNCTIONS.iter().find(is_named).filter(|row| row.since <= self.target)
    }

    fn as_path_argument(&self, path: Node<'a>) -> Option<PathArgument<'a>> {
        let (call, position) = path.passed_to()?;
        let function = self.function_of(call)?;
        let (_, arguments) = call.as_call()?;
        let need = match parameters_for(function, &arguments)?[position] {
            Parameter::Path(_, need) | Parameter::Paths(need) => need,
            _ => return None,
        };
        let need = match function.outcome {
            // made = shutil.copy(source, target)
            Outcome::Destination if position > 0 && !is_discarded(call) => return None,
            Outcome::File if self.is_name_of_file_read(call) => Need::Spelling,
            _ if need == Need::Nothing || !is_error_examined(call) => need,
            _ if function.raises_with_argument() => return None,
            _ => Need::Spelling,
        };
        let is_first = position == 0 && arguments[0].is_plain_argument();
        Some(PathArgument { call, function, need, is_first })
    }

    /// `folder / path`, or a method such as `draft.rename(path)`.
    fn need_of_other_path(&self, path: Node<'a>, user: Node<'a>) -> Option<Need> {
        let (other, need) = match (user.as_binary(), user.as_method_call()) {
            (Some((left, "/", _)), _) if user.is(Kind::Binary) => (left, Need::Nothing),
            (_, Some((receiver, method, _))) => match method {
                "joinpath" | "relative_to" | "is_relative_to" => (receiver, Need::Nothing),
                "rename" | "replace" | "samefile" => (receiver, Need::Target),
                _ => return None,
            },
            _ => return None,
        };
        (!other.holds(path) && self.facts_of(other).is_object).then_some(need)
    }

    fn is_tested(&self, path: Node<'a>, user: Node<'a>) -> bool {
        use StatementKind::{Assert, Elif, If, While};
        let is_path = |part: Node<'a>| part.bare() == path.bare();
        match user.kind() {
            Kind::Not | Kind::And | Kind::IfClause => true,
            Kind::Or => user.as_boolean().is_some_and(|(left, _)| is_path(left)),
            Kind::Conditional => user.as_conditional().is_some_and(|choice| is_path(choice.test)),
            Kind::Statement => {
                matches!(user.source()[user.statement()].kind, If | Elif | While | Assert)
                    && user.expression().is_some_and(is_path)
            }
            Kind::Comparison => user.children().any(|side| {
                side.bare().is(Kind::None) || side.as_text().is_some_and(|text| text.is_empty())
            }),
            Kind::Call => {
                let builtin = user.as_call().and_then(|(function, _)| self.names.builtin(function));
                matches!(builtin, Some("isinstance" | "type" | "bool"))
            }
            _ => false,
        }
    }

    /// Whether any code may read the `name` of the file that `call` opens.
    fn is_name_of_file_read(&self, call: Node<'a>) -> bool {
        let Some(user) = call.user() else {
            return false;
        };
        let target = match user.kind() {
            Kind::WithItem if user.last_child() != user.manager() => user.last_child(),
            _ => user.as_assignment().map(|(target, _)| target),
        };
        let Some(target) = target else {
            return !self.only_uses_contents(call);
        };
        let variable = target.is(Kind::Name).then(|| self.scopes.variable(target));
        // self.log = open(path)
        let Some(variable) = variable.filter(|variable| !variable.is_in_class_body()) else {
            return true;
        };
        self.shows_file_name.get(variable.key(), || {
            let mut reads = self.scopes.occurrences(&variable).iter();
            reads.any(|&file| file.access() == Access::Read && !self.only_uses_contents(file))
        })
    }

    /// Whether a use of a file object only reads, writes or closes it.
    fn only_uses_contents(&self, file: Node<'a>) -> bool {
        if let Some((call, _)) = file.passed_to() {
            let callee = call.as_call().and_then(|(function, _)| self.names.library(function));
            return callee.is_some_and(|name| match name.parts() {
                ["builtins", "print"] => file.user().is_some_and(|user| user.is(Kind::Keyword)),
                ["builtins", name] => matches!(*name, "next" | "list" | "enumerate" | "sorted"),
                ["json" | "pickle" | "marshal" | "csv" | "tomllib", _] => true,
                parts => parts == ["shutil", "copyfileobj"],
            });
        }
        file.user().is_some_and(|user| match user.as_attribute() {
            Some((_, attribute)) => !matches!(attribute, "name" | "buffer" | "raw"),
            None if user.is(Kind::WithItem) => user.last_child() == user.manager(),
            None => matches!(user.kind(), Kind::For | Kind::ForClause) || is_discarded(file),
        })
    }
}

/// The parameter that takes each argument, unless the row does not cover one of them.
pub fn parameters_for(function: &PathFunction, arguments: &[Node]) -> Option<Vec<Parameter>> {
    let parameters = function.parameters;
    let is_open =
        |parameter: &&Parameter| matches!(parameter, Parameter::Paths(_) | Parameter::Rest);
    let is_named = |parameter: &&Parameter, label: &str| match **parameter {
        Parameter::Path(name, _) | Parameter::Other(name) | Parameter::Moved(name) => name == label,
        Parameter::Paths(_) | Parameter::Rest => false,
    };
    let rest = || parameters.iter().find(|parameter| **parameter == Parameter::Rest);
    let parameter_for = |(position, argument): (usize, &Node)| {
        // Once a parameter takes any number of arguments, it takes all the positional ones.
        let open = parameters.iter().take(position + 1).find(is_open);
        match (argument.kind(), argument.as_keyword()) {
            (_, Some((label, _))) => {
                parameters.iter().find(|found| is_named(found, label)).or_else(rest)
            }
            (Kind::DoubleStarred, _) => rest(),
            (Kind::Starred, _) => open,
            _ => open.or(parameters.get(position)),
        }
    };
    arguments.iter().enumerate().map(|argument| parameter_for(argument).copied()).collect()
}

/// Whether a call is a statement of its own, so that nothing sees its result.
pub fn is_discarded(call: Node) -> bool {
    let is_simple = call.source()[call.statement()].kind == StatementKind::Simple;
    is_simple && call.user().is_some_and(|user| user.is(Kind::Statement))
}

/// Whether a handler around the call names its exception, whose text would show the path.
fn is_error_examined(call: Node) -> bool {
    let handlers = call.source().handlers_around(call.statement());
    handlers.flat_map(Node::children).any(|part| part.access().writes())
}

/// Whether a value only goes through `str()` into an f-string, a `%` or a `str.format`.
fn is_formatted_as_text(value: Node) -> bool {
    let value = value.with_parentheses();
    let Some(user) = value.parent() else {
        return false;
    };
    if user.is(Kind::String) {
        let rest = value.source().text()[value.span().end..].trim_start();
        let is_t_string =
            user.string_tokens().iter().any(|token| Literal::new(token.text).is_template());
        return !is_t_string && (rest.starts_with('}') || rest.starts_with("!s"));
    }
    if let Some((call, _)) = value.passed_to() {
        let Some((template, "format", _)) = call.as_method_call() else {
            return false;
        };
        // "{0!r}", "{0:>9}", "{0.upper}" and "{0[1]}" all need the text.
        let is_plain = |field: &String| !field.contains(['!', ':', '.', '[']);
        return template
            .as_text()
            .is_some_and(|text| read_format_template(&text).1.iter().all(is_plain));
    }
    let operand = if user.is(Kind::Tuple) { user.with_parentheses() } else { value };
    let Some((template, "%", _)) = operand.parent().and_then(Node::as_binary) else {
        return false;
    };
    let needs_text = |conversion: &char| matches!(conversion, 'r' | 'a' | 'c');
    let is_literal =
        template.bare().is(Kind::String) && template.bare().children().next().is_none();
    is_literal
        && sketch_of_string(template)
            .is_some_and(|text| !read_percent_template(&text).1.iter().any(needs_text))
}
