//! `abspath(join(d, "..", "x"))` to `join(dirname(abspath(d)), "x")`.

use super::{PathRule, Proposal, Subject, Trigger};
use crate::fix::{Doubt, Doubts, Fact};
use crate::semantic::{PathFacts, PathOp, Segment};
use crate::syntax::Kind;

/// Segments split around their first run of `..`.
struct Climb {
    before: Vec<Segment>,
    levels: usize,
    after: Vec<Segment>,
    ends_in_slash: bool,
    quote: &'static str,
}

impl Climb {
    fn find(segments: &[Segment]) -> Option<Self> {
        let first = segments.iter().position(|segment| leading_levels(segment).0 > 0)?;
        // With unpacked segments first, nothing says what is being climbed from.
        let before = Some(segments[..first].to_vec())
            .filter(|before| !before.iter().any(|segment| segment.text.starts_with('*')))?;
        let ends_in_slash =
            segments.last()?.value.as_ref().is_some_and(|value| value.ends_with('/'));
        let mut climb = Self {
            before,
            levels: 0,
            after: Vec::new(),
            ends_in_slash,
            quote: segments[first].quote,
        };
        for segment in &segments[first..] {
            match leading_levels(segment) {
                (levels @ 1.., rest) if climb.after.is_empty() => {
                    climb.levels += levels;
                    climb.after.extend((!rest.is_empty()).then(|| literal(rest, segment.quote)));
                }
                // A second climb would need a second nest, which reads worse than the dots.
                (1.., _) => return None,
                _ => climb.after.push(segment.clone()),
            }
        }
        Some(climb)
    }

    /// The segments after the climb as single names, if they need no normalising.
    fn plain_names(&self) -> Option<Vec<Segment>> {
        let names = self.after.iter().map(|segment| {
            match segment.value.as_deref().filter(|value| is_simple(value)) {
                Some(value) if value.contains('/') && !value.starts_with('/') => {
                    value.split_terminator('/').map(|name| literal(name, segment.quote)).collect()
                }
                _ => vec![segment.clone()],
            }
        });
        Some(names.collect::<Vec<_>>().concat())
            .filter(|names| names.iter().all(Segment::is_plain_name))
    }
}

/// Whether a value can be written again between any quotes with no escape.
fn is_simple(value: &str) -> bool {
    !value.contains(['"', '\'', '\\', '\n', '\r']) && !value.contains(char::is_control)
}

/// How many `..` parts start a literal, and the rest of it.
fn leading_levels(segment: &Segment) -> (usize, &str) {
    let is_spelt_out = segment.text.contains("..") || !segment.text.contains('\\');
    let Some(mut rest) = segment.value.as_deref().filter(|value| is_simple(value) && is_spelt_out)
    else {
        return (0, "");
    };
    let mut levels = 0;
    while rest == ".." || rest.starts_with("../") {
        (levels, rest) = (levels + 1, rest[2..].trim_start_matches('/'));
    }
    (levels, rest)
}

fn literal(value: &str, quote: &'static str) -> Segment {
    Segment {
        text: format!("{quote}{value}{quote}"),
        value: Some(value.to_owned()),
        quote,
        has_effects: false,
    }
}

pub static RULE: PathRule =
    PathRule { triggers: &[Trigger::Name("pardir"), Trigger::DotDot], rewrite };

fn rewrite(subject: &Subject, from: usize) -> Option<Proposal> {
    (from..subject.len()).find_map(|index| match subject.op(index)? {
        PathOp::Join(segments) => in_string(subject, index, Climb::find(segments)?),
        PathOp::Append(segment) => {
            let relative = literal(
                segment
                    .value
                    .as_deref()?
                    .strip_prefix('/')
                    .filter(|_| segment.text.contains(".."))?,
                segment.quote,
            );
            in_string(subject, index, Climb::find(&[relative])?)
        }
        PathOp::Divide(_) => in_object(subject, index),
        _ => None,
    })
}

fn in_string(subject: &Subject, index: usize, climb: Climb) -> Option<Proposal> {
    let is_appended = matches!(subject.op(index), Some(PathOp::Append(_)));
    let outer = subject
        .op(index + 1)
        .filter(|op| matches!(op, PathOp::Abspath | PathOp::Realpath | PathOp::Normpath));
    let base = subject.facts_before(index);
    // Text that is glued on afterwards may rely on a trailing slash, or finish the name `..x`.
    let user =
        subject.chain.steps[index].origin.and_then(|origin| origin.with_parentheses().parent());
    let is_glued = user.is_some_and(|user| user.is(Kind::Binary))
        && subject.op(index + 1).is_none()
        && climb.after.is_empty();
    if (is_glued && !climb.ends_in_slash)
        || (is_appended && outer.is_none() && !base.looks_like_path)
    {
        return None;
    }
    let mut doubts = Doubts::default();
    if outer.is_none() {
        doubts.add(Fact::AnySpelling);
    }
    if outer == Some(&PathOp::Normpath) && !base.absolute {
        doubts.add(subject.doubt(Fact::AbsolutePath, index));
    }
    if is_appended && !base.climbs_alike() {
        doubts.add(subject.doubt(Fact::NotRoot, index));
    }
    // `abspath` now reads the working directory before these are evaluated.
    for segment in climb.after.iter().filter(|segment| segment.has_effects && !base.absolute) {
        doubts.add(Doubt::about_text(Fact::NoChdir, &segment.text));
    }
    let is_real = outer == Some(&PathOp::Realpath);
    let facts = if climb.before.is_empty() { base } else { PathFacts::default() };
    let (mut start, mut with) = (index, Vec::new());
    with.extend((!climb.before.is_empty()).then(|| PathOp::Join(climb.before.clone())));
    let follows_dirname =
        with.is_empty() && index > 0 && subject.op(index - 1) == Some(&PathOp::Dirname);
    match is_real {
        true if !facts.real || facts.is_object => with.push(PathOp::Realpath),
        false if facts.normalized && !facts.is_object => {}
        // The last part of a file's path is never `..`, so the two steps commute.
        false if follows_dirname && subject.facts_before(index - 1).names_file => {
            start -= 1;
            with.extend([PathOp::Abspath, PathOp::Dirname]);
        }
        false => with.push(PathOp::Abspath),
        true => {}
    }
    with.extend(std::iter::repeat_n(PathOp::Dirname, climb.levels));
    let mut end = index + 1 + usize::from(outer.is_some());
    match climb.plain_names().filter(|_| outer.is_some() && !is_real) {
        _ if climb.after.is_empty() => {
            with.extend(is_glued.then(|| PathOp::Append(literal("/", climb.quote))))
        }
        Some(names) => with.push(PathOp::Join(names)),
        None => {
            with.push(PathOp::Join(climb.after));
            end = index + 1;
        }
    }
    Some(Proposal {
        steps: start..end,
        with,
        message: "use `dirname` instead of `..`".to_owned(),
        doubts,
    })
}

fn in_object(subject: &Subject, index: usize) -> Option<Proposal> {
    let divided = (index..).map_while(|next| match subject.op(next)? {
        PathOp::Divide(segment) => Some(segment),
        _ => None,
    });
    // The steps that only climb, and one more that may climb and then descend.
    let mut segments = Vec::new();
    for segment in divided.take_while(|segment| leading_levels(segment).0 > 0) {
        segments.push(segment.clone());
        if !leading_levels(segment).1.is_empty() {
            break;
        }
    }
    let climb = Climb::find(&segments)?;
    let facts = Some(subject.facts_before(index)).filter(|facts| facts.is_object)?;
    let mut end = index + segments.len();
    let is_resolved = climb.after.is_empty() && subject.op(end) == Some(&PathOp::Resolve);
    end += usize::from(is_resolved);
    let needs_resolve = !facts.real && (is_resolved || !facts.from_file);
    let mut with: Vec<_> = needs_resolve.then_some(PathOp::Resolve).into_iter().collect();
    with.extend(std::iter::repeat_n(PathOp::Parent, climb.levels));
    with.extend(climb.after.into_iter().map(PathOp::Divide));
    let mut doubts = Doubts::default();
    if !is_resolved {
        doubts.add(Fact::AnySpelling);
    }
    Some(Proposal {
        steps: index..end,
        with,
        message: "use `.parent` instead of `..`".to_owned(),
        doubts,
    })
}
