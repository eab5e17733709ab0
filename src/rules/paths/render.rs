//! Writes a rewritten chain back, leaving its unchanged inner and outer steps as they are.

use crate::fix::{Fix, Import, Layout, Reason};
use crate::rules::Context;
use crate::semantic::{PathChain, PathOp, Step};
use crate::syntax::{Kind, Node, Precedence, Version};
use crate::text::Edit;

/// The smallest expression that differs between the chains, and its fix.
pub(super) fn fix<'a>(
    context: &Context<'a>,
    old: &PathChain<'a>,
    new: &PathChain<'a>,
) -> Option<(Node<'a>, Result<Fix, Reason>)> {
    let is_same = |(a, b): &(&Step, &Step)| a.origin == b.origin;
    let inner = old.steps.iter().zip(&new.steps).take_while(is_same).count();
    let outer = old.steps[inner..]
        .iter()
        .rev()
        .zip(new.steps[inner..].iter().rev())
        .take_while(is_same)
        .count();
    let site = old.steps[..old.steps.len() - outer].last()?.origin?;
    let start = old.steps[..inner].last().and_then(|step| step.origin).unwrap_or(old.base);
    Some((site, write(context, site, start, &new.steps[inner..new.steps.len() - outer])))
}

fn write<'a>(
    context: &Context<'a>,
    site: Node<'a>,
    start: Node<'a>,
    steps: &[Step<'a>],
) -> Result<Fix, Reason> {
    let mut imports = Vec::new();
    let mut spell = |path: &'static str| {
        let (spelling, import) = Import::spell(context.analysis, path, site)
            .ok_or_else(|| Reason::about("no name for `{}` is free here", path))?;
        imports.extend(import);
        Ok::<_, Reason>(spelling)
    };
    let mut text = start.text_for(Precedence::Lambda).into_owned();
    let mut precedence = if text.len() > start.bare().text().len() {
        Precedence::Atom
    } else {
        start.bare().precedence()
    };
    for step in steps {
        let operand = |minimum| {
            if precedence < minimum { format!("({text})") } else { text.clone() }
        };
        (text, precedence) = match &step.op {
            PathOp::Append(segment) => {
                (format!("{} + {}", operand(Precedence::Sum), segment.text), Precedence::Sum)
            }
            PathOp::Divide(segment) => (
                format!("{} / {}", operand(Precedence::Product), segment.text),
                Precedence::Product,
            ),
            op => {
                let receiver = operand(Precedence::Atom);
                let text = match op {
                    PathOp::Parent => format!("{receiver}.parent"),
                    PathOp::Parents(index) => format!("{receiver}.parents[{index}]"),
                    PathOp::Absolute => format!("{receiver}.absolute()"),
                    PathOp::Resolve => format!("{receiver}.resolve()"),
                    PathOp::ToStr if is_shadowed(context, site) => {
                        return Err("`str` is not the builtin here".into());
                    }
                    PathOp::ToStr => format!("str({text})"),
                    PathOp::ToPath => format!("{}({text})", spell("pathlib.Path")?),
                    PathOp::Join(segments) => {
                        let rest: String =
                            segments.iter().flat_map(|segment| [", ", &segment.text]).collect();
                        format!("{}({text}{rest})", spell("os.path.join")?)
                    }
                    PathOp::Abspath => format!("{}({text})", spell("os.path.abspath")?),
                    PathOp::Realpath => format!("{}({text})", spell("os.path.realpath")?),
                    PathOp::Normpath => format!("{}({text})", spell("os.path.normpath")?),
                    _ => format!("{}({text})", spell("os.path.dirname")?),
                };
                (text, Precedence::Atom)
            }
        };
    }
    let outermost = site.with_parentheses();
    let has_comments = |node: Node| {
        !context
            .source
            .comments(node.span())
            .iter()
            .all(|comment| start.span().covers(comment.span()))
    };
    // Parentheses that an operator needed are left over once it has gone.
    let replaced =
        if precedence > site.precedence() && !has_comments(outermost) { outermost } else { site };
    if precedence < replaced.required_precedence() {
        text = format!("({text})");
    }
    if context.source.text()[..replaced.span().start].ends_with(crate::syntax::is_word_char) {
        text.insert(0, ' ');
    }
    if has_comments(replaced)
        || context.source.comments(start.span()).iter().any(|comment| !text.contains(comment.text))
    {
        return Err("a comment inside it would have nowhere to go".into());
    } else if site.is_in_field()
        && context.settings.target < Version(12)
        && text.contains('"')
        && !site.text().contains('"')
    {
        return Err("the result has no valid spelling inside this f-string".into());
    }
    let released = site.subtree().filter(|node| {
        node.is(Kind::Name)
            && context
                .analysis
                .names
                .resolve(*node)
                .is_some_and(|found| found.name.parts().starts_with(&["os"]))
    });
    let released = released.map(|node| node.text().to_owned()).collect();
    Ok(Fix { imports, released, ..Fix::new([Edit::replace(replaced.span(), text)], Layout::Code) })
}

fn is_shadowed<'a>(context: &Context<'a>, site: Node<'a>) -> bool {
    context
        .analysis
        .names
        .resolve_spelling("str", site)
        .is_none_or(|found| found.name.as_builtin() != Some("str"))
}
