//! `for name in sizes:` with `sizes[name]` in its body, to `for name, size in sizes.items():`.

use super::naming::Namer;
use super::{ViewCall, check_dict, replace_apart};
use crate::fix::{Change, Doubts, Fact, Fix, Layout, Reason, Site, Skip, Verdict, remove_line};
use crate::rules::Context;
use crate::semantic::{Answer, Stretch, Type, View};
use crate::syntax::{Access, Flags, Kind, Node, Source, StatementId, StatementKind};
use crate::text::Edit;

/// ```python
/// for key in dict:
///     print(dict[key])    # a lookup
/// ```
struct LookupLoop<'a> {
    header: StatementId,
    key: Node<'a>,
    /// The dict, or the call of its `keys`.
    iterable: Node<'a>,
    dict: Node<'a>,
    /// In order, and never empty.
    lookups: Vec<Node<'a>>,
}

pub(super) fn sites(context: &Context) -> Vec<Site> {
    let source = context.source;
    let has_subscript = |&id: &StatementId| source.text()[source.extent(id)].contains('[');
    let loops = source.all().filter(|&id| source[id].kind == StatementKind::For);
    let headers = source.candidates(loops.filter(has_subscript));
    let mut namer = Namer::default();
    let site = |found: LookupLoop<'_>, verdict| Site {
        span: found.key.span().join(found.iterable.span()),
        message: "use `.items()` instead of looking each key up again".to_owned(),
        verdict,
    };
    let mut sites = Vec::new();
    for found in headers.filter_map(|header| LookupLoop::read(context, header)) {
        let verdict = Verdict::of(found.rewrite(context, &mut namer));
        sites.push(site(found, verdict));
    }
    sites
}

impl<'a> LookupLoop<'a> {
    fn read(context: &Context<'a>, statement: Node<'a>) -> Option<Self> {
        let (analysis, header) = (context.analysis, statement.statement());
        let iteration = statement.as_iteration().filter(|it| !it.is_async)?;
        let (key, iterable) = (iteration.target, iteration.iterable.bare());
        let dict = ViewCall::read(iterable, "keys").map_or(iterable, |keys| keys.dict.bare());
        let last_word = *dict.dotted_words()?.last()?;
        let body = context.source.inside(Some(header));
        if !key.bare().is(Kind::Name) || context.source.mentions(last_word, body.clone()).is_empty()
        {
            return None;
        }
        let variable = analysis.scopes.variable(key.bare());
        let lookup_by = |name: &Node<'a>| {
            let lookup = name.user()?;
            let (object, index) = lookup.as_subscript()?;
            // `table[key,]` looks up a tuple.
            let is_by_key = index.bare() == *name && !index.is_followed_by_comma();
            let is_read = lookup.access() == Access::Read;
            (is_by_key && is_read && analysis.collections.are_same_place(object, dict))
                .then_some(lookup)
        };
        let lookups: Vec<_> =
            analysis.scopes.occurrences_in(&variable, body).iter().filter_map(lookup_by).collect();
        // for position in order:
        //     print(order[position])
        if lookups.is_empty() || analysis.types.of(dict).is(Type::LIST | Type::TUPLE | Type::BYTES)
        {
            return None;
        }
        Some(Self { header, key, iterable, dict, lookups })
    }

    fn rewrite(&self, context: &Context<'a>, namer: &mut Namer) -> Result<(Fix, Doubts), Reason> {
        let (source, analysis) = (context.source, context.analysis);
        let scope = source[self.header].scope();
        if source.is_class(scope) {
            return Err(Skip::LoopInClassBody.into());
        }
        let mut doubts = check_dict(context, self.dict, View::All)?;
        self.check_lookups(context)?;
        self.check_unchanged(context, &mut doubts)?;

        let assignment = self.opening_assignment(context);
        let name = match assignment {
            Some(target) => target.text().to_owned(),
            None if self.is_only_assigned() => {
                return Err(Skip::ValueHasName.about(self.lookups[0].text()));
            }
            None => namer.name_for_value(context, self.dict, self.key.bare())?,
        };
        // The new variable would show among the others.
        let is_listed = match scope {
            Some(_) => analysis.reflection.is_read_by_name(scope),
            None => analysis.reflection.lists_globals(),
        };
        if assignment.is_none() && is_listed != Answer::No {
            doubts.add(Fact::NoReflection);
        }
        Ok((self.fix(context, name, assignment), doubts))
    }

    /// `size: int = sizes[name]` would become `size: int = value`.
    fn is_only_assigned(&self) -> bool {
        let [lookup] = self.lookups[..] else { return false };
        let assignment = lookup.root().as_assignment();
        assignment.is_some_and(|(target, value)| target.is(Kind::Name) && value.bare() == lookup)
    }

    fn check_lookups(&self, context: &Context<'a>) -> Result<(), Reason> {
        let source = context.source;
        for &code in self.lookups.iter().chain([&self.iterable]) {
            if code.is_source_shown() {
                return Err(Skip::SourceShown.into());
            }
            if !source.comments(code.span()).is_empty() {
                return Err(Skip::LosesInnerComment.into());
            }
            if context.analysis.flow.runs_later(code, source[self.header].scope()) {
                return Err(Skip::LookedUpLater.about(code.text()));
            }
        }
        Ok(())
    }

    /// Each lookup must give the value that the key had when the turn began.
    fn check_unchanged(&self, context: &Context<'a>, doubts: &mut Doubts) -> Result<(), Reason> {
        let (analysis, key) = (context.analysis, self.key.bare());
        let body = context.source.inside(Some(self.header));
        let variable = analysis.scopes.variable(key);
        let in_body = analysis.scopes.occurrences_in(&variable, body.clone());
        if in_body.iter().any(|name| name.access().writes())
            || analysis.flow.may_be_rebound(&variable, self.header) != Answer::No
            || self.dict.subtree().any(|part| analysis.collections.are_same_place(part, key))
        {
            return Err(Skip::ChangedInLoop.about(key.text()));
        }
        if analysis.collections.may_change(self.dict, &Stretch::of(body)) == Answer::Yes {
            return Err(Skip::ChangedInLoop.about(self.dict.text()));
        }
        if analysis.collections.may_change(self.dict, &self.until_last_lookup(context))
            != Answer::No
        {
            doubts.note(Fact::SameValue, self.lookups[0]);
        }
        // A later turn looks in whatever the name means by then.
        if self.may_rebind_dict(context) {
            doubts.note(Fact::NotRebound, self.dict);
        }
        Ok(())
    }

    fn may_rebind_dict(&self, context: &Context<'a>) -> bool {
        let analysis = context.analysis;
        if self.dict.is(Kind::Name) {
            let variable = analysis.scopes.variable(self.dict);
            return analysis.flow.may_be_rebound(&variable, self.header) != Answer::No;
        }
        let body = Stretch::of(context.source.inside(Some(self.header)));
        analysis.collections.may_change(self.dict, &body) != Answer::No
    }

    /// The part of a turn that may run before a lookup.
    fn until_last_lookup(&self, context: &Context<'a>) -> Stretch<'a> {
        let (source, first) = (context.source, self.header + 1);
        let last = self.lookups[self.lookups.len() - 1].statement();
        if let Some(inner_loop) = source.loop_that_repeats(last, self.header) {
            return Stretch::of(first..source[inner_loop].end());
        }
        let last_uses = self.lookups.iter().copied().filter(|it| it.statement() == last).collect();
        Stretch { last_uses, ..Stretch::of(first..=last) }
    }

    /// The `size` of `size = sizes[name]`, if that is the first lookup and the loop can bind it instead.
    fn opening_assignment(&self, context: &Context<'a>) -> Option<Node<'a>> {
        let (source, scopes) = (context.source, &context.analysis.scopes);
        let statement = self.lookups[0].root();
        let (id, (target, value)) = (statement.statement(), statement.as_assignment()?);
        let can_go = statement.is(Kind::Assign)
            && value.bare() == self.lookups[0]
            && target.is(Kind::Name)
            && source.block(source[id].parent()).any(|other| !may_be_hoisted(source, other))
            && source.starts_line(statement.span().start)
            && !source[id].flags.contains(Flags::SHARES_LINE)
            && source.comments(source.whole_lines(statement.span())).is_empty();
        if !can_go {
            return None;
        }
        let variable = scopes.variable(target);
        // Linters send back a loop that rebinds its own variable.
        let in_loop = scopes.occurrences_in(&variable, source.statements_of(self.header));
        let is_rebound = in_loop.iter().any(|&name| name != target && name.access().writes())
            || context.analysis.flow.may_be_rebound(&variable, self.header) != Answer::No;
        // A comprehension may have its own variable of that name.
        let is_seen_by = |&lookup: &Node<'a>| scopes.lookup(target.text(), lookup) == variable;
        let is_on_time = id == self.header + 1 || is_only_used_below(context, target);
        (is_on_time && !is_rebound && self.lookups.iter().all(is_seen_by)).then_some(target)
    }

    fn fix(&self, context: &Context<'a>, name: String, assignment: Option<Node<'a>>) -> Fix {
        let header = [
            Edit::insert(self.key.bare().span().end, format!(", {name}")),
            replace_apart(self.iterable, &format!("{}.items()", self.dict.text())),
        ];
        let replaced = &self.lookups[usize::from(assignment.is_some())..];
        let uses = replaced.iter().map(|&lookup| replace_apart(lookup, &name));
        let mut fix = Fix::new(header.into_iter().chain(uses), Layout::Code);
        if let Some(target) = assignment {
            let edit = remove_line(context.source, target.statement());
            fix.changes.push(Change { edit, layout: Layout::Verbatim });
        }
        Fix { introduced: vec![name], ..fix }
    }
}

/// Whether a local variable appears only in the rest of the block that assigns it, so that nothing
/// would notice if it were assigned sooner.
fn is_only_used_below<'a>(context: &Context<'a>, target: Node<'a>) -> bool {
    let (source, analysis, id) = (context.source, context.analysis, target.statement());
    let (variable, scope) = (analysis.scopes.variable(target), source[id].scope());
    let below = id..source.inside(source[id].parent()).end;
    let is_below = |&name: &Node<'a>| {
        below.contains(&name.statement()) && !analysis.flow.runs_later(name, scope)
    };
    scope.is_some()
        && variable.is_local_to(id)
        && analysis.reflection.is_read_by_name(scope) == Answer::No
        && analysis.scopes.occurrences(&variable).iter().all(is_below)
}

/// Two loops may each take a statement from one block, which must not be left empty.
fn may_be_hoisted(source: &Source, id: StatementId) -> bool {
    let assignment = source.parse(id).and_then(Node::as_assignment);
    assignment
        .is_some_and(|(target, value)| target.is(Kind::Name) && value.bare().is(Kind::Subscript))
}
