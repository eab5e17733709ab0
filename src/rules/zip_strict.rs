//! `zip(names, sizes)` to `zip(names, sizes, strict=True)`, or `strict=False` where they differ by design.

use super::Context;
use crate::fix::{Doubts, Fact, Fix, Layout, Reason, Site, Skip, Verdict};
use crate::semantic::Lengths;
use crate::syntax::{Kind, Node};
use crate::text::Edit;

pub fn check(context: &Context) -> Vec<Site> {
    let statements = context.source.candidates(context.analysis.names.statements_naming("zip"));
    statements.flat_map(Node::subtree).filter_map(|node| site(context, node)).collect()
}

fn site<'a>(context: &Context<'a>, call: Node<'a>) -> Option<Site> {
    let (function, arguments) = call.as_call()?;
    let names = &context.analysis.names;
    if !names.may_be_builtin(function, "zip") {
        return None;
    }
    let callee = names.resolve(function).filter(|it| it.name.as_builtin() == Some("zip"))?;
    let may_have_strict =
        arguments.iter().any(|it| matches!(it.kind(), Kind::Keyword | Kind::DoubleStarred));
    let has_several = arguments.len() > 1 || arguments.iter().any(|it| it.is(Kind::Starred));
    if may_have_strict || !has_several {
        return None;
    }
    let mut doubts = Doubts::default();
    if !callee.is_certain {
        doubts.note(Fact::NotPatched, function);
    }
    Some(Site {
        span: call.span(),
        message: "say whether this `zip` is strict".to_owned(),
        verdict: Verdict::of(rewrite(context, call, *arguments.last()?, doubts)),
    })
}

fn rewrite<'a>(
    context: &Context<'a>,
    call: Node<'a>,
    last_argument: Node<'a>,
    mut doubts: Doubts,
) -> Result<(Fix, Doubts), Reason> {
    if call.is_source_shown() {
        return Err(Skip::SourceShown.into());
    }
    let keyword = match context.analysis.collections.lengths_in(call) {
        Lengths::Endless => return Err(Skip::EndlessIterable.into()),
        Lengths::Unequal => "strict=False",
        Lengths::Equal => "strict=True",
        Lengths::Unknown => {
            doubts.note(Fact::SameLength, call);
            "strict=True"
        }
    };
    Ok((add_argument(call, last_argument, keyword), doubts))
}

/// In a call whose arguments have a line or more each, the new one gets a line too.
fn add_argument(call: Node, last: Node, argument: &str) -> Fix {
    let (source, end) = (call.source(), last.span().end);
    let closer = call.span().end - 1;
    let has_comma = last.is_followed_by_comma();
    let is_first = call.child(1) == Some(last);
    let is_exploded = source.starts_line(last.span().start)
        && source.starts_line(closer)
        && (has_comma || !is_first || last.text().contains('\n'));
    if !is_exploded {
        return Fix::new([Edit::insert(end, format!(", {argument}"))], Layout::Code);
    }
    let line =
        format!("{}{argument},{}", source.indentation(last.span().start), source.newline(end));
    let comma = (!has_comma).then(|| Edit::insert(end, ","));
    Fix::new(
        comma.into_iter().chain([Edit::insert(source.line(closer).start, line)]),
        Layout::Verbatim,
    )
}
