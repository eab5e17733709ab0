//! `for _, size in table.items()` to `for size in table.values()`, and likewise for the keys.

use super::{ViewCall, check_dict, replace_apart};
use crate::fix::{Doubts, Fact, Fix, Layout, Reason, Site, Skip, Verdict};
use crate::rules::Context;
use crate::semantic::{Answer, View};
use crate::syntax::{Kind, Node, Precedence};
use crate::text::Edit;

/// `for key, value in dict.items()`, where one of the two is never read.
struct HalfUsed<'a> {
    items: ViewCall<'a>,
    /// The statement, or the clause of a comprehension.
    header: Node<'a>,
    target: Node<'a>,
    used: Node<'a>,
    unused: Node<'a>,
    uses_values: bool,
}

pub(super) fn site<'a>(context: &Context<'a>, items: ViewCall<'a>) -> Option<Site> {
    let found = HalfUsed::read(context, items)?;
    let advice = if found.uses_values { "`.values()`" } else { "the dict itself" };
    Some(Site {
        span: found.target.span().join(items.call.span()),
        message: format!("use {advice} instead of `.items()`"),
        verdict: Verdict::of(found.rewrite(context)),
    })
}

impl<'a> HalfUsed<'a> {
    fn read(context: &Context<'a>, items: ViewCall<'a>) -> Option<Self> {
        let header = items.call.user()?;
        let iteration = header.as_iteration().filter(|it| !it.is_async)?;
        let target = iteration.target;
        let is_pair = matches!(target.bare().kind(), Kind::Tuple | Kind::List);
        let [key, value] = target.bare().children().collect::<Vec<_>>()[..] else { return None };
        if !is_pair || iteration.iterable.bare() != items.call {
            return None;
        }
        // for key, key in table.items():
        if key.is(Kind::Starred) || value.is(Kind::Starred) || key.text() == value.text() {
            return None;
        }
        let (used, unused) = match (is_unused(context, key), is_unused(context, value)) {
            (true, false) => (value, key),
            (false, true) => (key, value),
            _ => return None,
        };
        Some(Self {
            items,
            header,
            target,
            used,
            unused: unused.bare(),
            uses_values: used == value,
        })
    }

    fn rewrite(&self, context: &Context<'a>) -> Result<(Fix, Doubts), Reason> {
        let mut doubts = check_dict(context, self.items.dict, View::All)?;
        self.check_readers_by_name(context, &mut doubts)?;
        if !context.source.comments(self.target.span()).is_empty() {
            return Err(Skip::LosesInnerComment.into());
        }
        if let Some(call) = self.as_call(context) {
            return Ok((Fix::new([call], Layout::Code), doubts));
        }
        let iterable = match self.items.call.child(0).and_then(|it| it.bare().child(1)) {
            Some(label) if self.uses_values => Edit::replace(label.span(), "values"),
            _ => self.items.without_view()?,
        };
        Ok((Fix::new([self.new_target(), iterable], Layout::Code), doubts))
    }

    /// A variable that no code names may still be read through its name as text.
    fn check_readers_by_name(
        &self,
        context: &Context<'a>,
        doubts: &mut Doubts,
    ) -> Result<(), Reason> {
        let (analysis, name) = (context.analysis, self.unused.text());
        let scope = context.source[self.header.statement()].scope();
        let mut is_read = analysis.reflection.is_read_by_name(scope);
        if is_read == Answer::No && analysis.scopes.variable(self.unused).is_global() {
            if analysis.reflection.is_exported(name) {
                return Err(Skip::TargetIsExported.into());
            }
            is_read = analysis.index.is_read_elsewhere(name);
        }
        match is_read {
            Answer::Yes => return Err(Skip::TargetIsReadElsewhere.about(name)),
            Answer::Unknown => doubts.add(Fact::NoReflection),
            Answer::No => {}
        }
        Ok(())
    }

    fn new_target(&self) -> Edit {
        let used = self.used.bare();
        // for _, (low, high) in ranges.items():
        let is_bracketed_tuple = used.is(Kind::Tuple) && used.children().count() > 1;
        let is_simple = is_bracketed_tuple && !used.text().contains('\n');
        let code = if is_simple { &used.text()[1..used.text().len() - 1] } else { used.text() };
        replace_apart(self.target, code.trim())
    }

    /// `list(table.values())`, where ruff would send `[size for size in table.values()]` back.
    fn as_call(&self, context: &Context<'a>) -> Option<Edit> {
        let (names, outer) = (&context.analysis.names, self.header.parent()?);
        let has_one_clause = outer.children().count() == 2;
        if !has_one_clause || !context.source.comments(outer.span()).is_empty() {
            return None;
        }
        let is_used =
            |node: Node| node.bare().is(Kind::Name) && node.bare().text() == self.used.text();
        let owner = self.items.dict.text_for(Precedence::Atom);
        let items = if self.uses_values { format!("{owner}.values()") } else { owner.to_string() };
        // `set(table)` may iterate in another order than a set that was filled item by item.
        let for_set = if self.uses_values { items.clone() } else { format!("{owner}.keys()") };
        let element = outer.element()?;
        let (builtin, code) = match (outer.kind(), element.as_entry()) {
            (Kind::ListComprehension, _) if is_used(element) => {
                match outer.passed_to().and_then(|(call, _)| copier(context, call, outer)) {
                    Some("set") => return Some(replace_apart(outer, &for_set)),
                    Some(_) => return Some(replace_apart(outer, &items)),
                    None => ("list", format!("list({items})")),
                }
            }
            (Kind::SetComprehension, _) if is_used(element) => ("set", format!("set({for_set})")),
            (_, Some((key, value))) if is_used(key) && is_scalar_literal(value) => {
                let default = if value.is(Kind::None) {
                    String::new()
                } else {
                    format!(", {}", value.text())
                };
                ("dict", format!("dict.fromkeys({items}{default})"))
            }
            _ => return None,
        };
        names.has_builtin(builtin, outer).then(|| replace_apart(outer, &code))
    }
}

/// The builtin of `sorted(items)` or the like, which makes its own copy before it does anything else.
fn copier<'a>(context: &Context<'a>, call: Node<'a>, items: Node<'a>) -> Option<&'a str> {
    let (function, arguments) = call.as_call()?;
    let builtin = context.analysis.names.builtin(function)?;
    let is_alone = matches!(arguments[..], [only] if only.bare() == items);
    (is_alone && matches!(builtin, "sorted" | "list" | "tuple" | "set")).then_some(builtin)
}

fn is_scalar_literal(node: Node) -> bool {
    matches!(node.kind(), Kind::Int | Kind::Float | Kind::Bool | Kind::None | Kind::String)
        && node.children().next().is_none()
}

/// Whether a part of a loop's target is a variable whose value no code reads.
fn is_unused<'a>(context: &Context<'a>, target: Node<'a>) -> bool {
    let (analysis, name) = (context.analysis, target.bare());
    if !name.is(Kind::Name) {
        return false;
    }
    let (variable, header) = (analysis.scopes.variable(name), name.statement());
    if name.ancestors().any(Node::is_comprehension) {
        return !analysis.scopes.occurrences(&variable).iter().any(|it| it.access().reads());
    }
    // In a class body it becomes an attribute, and `super()` reads the first parameter.
    variable.is_local_to(header)
        && !variable.is_in_class_body()
        && !analysis.scopes.is_parameter(&variable)
        && !analysis.liveness.is_target_used(&variable, header)
}
