//! Reads a dict through the view that the code needs: no `.keys()`, no unused half of `.items()`, and
//! no second lookup of each key.

mod keys;
mod lookups;
mod naming;
mod unused_half;

use super::Context;
use crate::fix::{Doubts, Fact, Reason, Site, Skip};
use crate::semantic::{Answer, Type, View};
use crate::syntax::{Node, Precedence, StatementKind, is_word_char};
use crate::text::Edit;

pub fn check(context: &Context) -> Vec<Site> {
    let mut sites = lookups::sites(context);
    sites.extend(calls_of(context, "keys").filter_map(|call| keys::site(context, call)));
    sites.extend(calls_of(context, "items").filter_map(|call| unused_half::site(context, call)));
    sites
}

/// `dict.view()`
#[derive(Clone, Copy)]
struct ViewCall<'a> {
    call: Node<'a>,
    dict: Node<'a>,
}

impl<'a> ViewCall<'a> {
    fn read(call: Node<'a>, view: &str) -> Option<Self> {
        let (dict, method, arguments) = call.as_method_call()?;
        (method == view && arguments.is_empty()).then_some(Self { call, dict })
    }

    /// Puts the dict alone in the call's place.
    fn without_view(self) -> Result<Edit, Reason> {
        let source = self.call.source();
        // `for key in (a if b else c):` is clearer with its parentheses.
        let dict = self.dict.text_for(self.call.required_precedence().max(Precedence::Or));
        let is_kept = |comment: &str| dict.contains(comment);
        if !source.comments(self.call.span()).iter().all(|comment| is_kept(comment.text)) {
            return Err(Skip::LosesInnerComment.into());
        }
        // Parentheses may be all that lets it span lines.
        let code = if self.dict.text().contains('\n') { self.dict.text() } else { &dict };
        Ok(replace_apart(self.call, code))
    }
}

/// Puts `code` in a node's place, with a space where it would touch a word, as in `if(table)[key]or x:`.
fn replace_apart(node: Node, code: &str) -> Edit {
    let (text, span) = (node.source().text(), node.span());
    let space = |touches_word: bool| if touches_word { " " } else { "" };
    let before = space(text[..span.start].ends_with(is_word_char));
    let after = space(text[span.end..].starts_with(is_word_char));
    Edit::replace(span, format!("{before}{code}{after}"))
}

/// The calls of a view in the statements that hold an `in`.
fn calls_of<'a>(context: &Context<'a>, view: &'static str) -> impl Iterator<Item = ViewCall<'a>> {
    let source = context.source;
    let statements = source.mentions(view, source.all()).into_iter().map(|it| it.statement);
    let has_in = |&id: &usize| {
        source[id].kind == StatementKind::For || !source.mentions("in", id..id + 1).is_empty()
    };
    let nodes = source.candidates(statements.filter(has_in)).flat_map(Node::subtree);
    nodes.filter_map(move |node| ViewCall::read(node, view))
}

/// `Err` if `dict` is known not to do as a dict does, and otherwise the doubts about it.
fn check_dict<'a>(context: &Context<'a>, dict: Node<'a>, view: View) -> Result<Doubts, Reason> {
    let analysis = context.analysis;
    if dict.is_source_shown() {
        return Err(Skip::SourceShown.into());
    }
    //     try:
    //         return [name for name in fields.keys()]
    //     except AttributeError:
    if !analysis.types.of(dict).is_exactly(Type::DICT)
        && analysis.names.is_ready_for("AttributeError", dict)
    {
        return Err(Skip::DuckTyped.about(dict.text()));
    }
    if is_own_protocol(context, dict.bare()) {
        return Err(Skip::NotIterable.about(dict.text()));
    }
    let mut doubts = Doubts::default();
    match analysis.collections.iterates_as_dict(dict, view) {
        Answer::Yes => {}
        Answer::Unknown => doubts.note(Fact::IteratesAsDict, dict),
        Answer::No => return Err(Skip::NotIterable.about(dict.text())),
    }
    Ok(doubts)
}

/// Whether `dict` is `super()`, or the `self` of a method that the new code would itself call:
///
/// ```python
/// def __contains__(self, key):
///     return key in self.keys()
/// ```
fn is_own_protocol<'a>(context: &Context<'a>, dict: Node<'a>) -> bool {
    let analysis = context.analysis;
    if let Some((function, _)) = dict.as_call() {
        return analysis.names.may_be_builtin(function, "super");
    }
    let method = analysis.classes.method_with_receiver(dict);
    matches!(method, Some("__iter__" | "__contains__" | "keys" | "values" | "items"))
}
