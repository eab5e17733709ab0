//! `out = []` and a loop that only fills it, to `out = [...]`; also sets and dicts.

use super::creation::{self, Creation};
use super::{Collection, FillingLoop, is_type_comment, read};
use crate::fix::{Change, Doubts, Fact, Fix, Layout, Reason, Site, Skip, Verdict};
use crate::rules::{Context, Lint};
use crate::semantic::Answer;
use crate::syntax::{Kind, Source, StatementKind};
use crate::text::Edit;

pub fn check(context: &Context) -> Vec<Site> {
    let source = context.source;
    let mut sites = Vec::new();
    for found in read::find(source, |header| creation::may_precede(source, header)) {
        let Some(creation) = found.creation(context) else { continue };
        let noun = found.collection.builtin();
        sites.push(Site {
            span: found.span,
            message: format!("use a {noun} comprehension instead of this loop"),
            verdict: Verdict::of(found.rewrite_as_comprehension(context, creation)),
        });
    }
    sites
}

impl<'a> FillingLoop<'a> {
    fn rewrite_as_comprehension(
        &self,
        context: &Context<'a>,
        creation: Creation<'a>,
    ) -> Result<(Fix, Doubts), Reason> {
        let scope_doubts = self.check_new_scope(context)?;
        self.check_key_varies()?;
        let mut doubts = self.check_unseen(context, creation)?;
        doubts.extend(scope_doubts);
        self.note_if_key_order_matters(context.analysis, &mut doubts);
        check_creation(context, creation, &mut doubts);
        let removal = creation.removal(self.header)?;

        let (value, lifted_comments) = self.filled_collection(context, creation, &mut doubts)?;
        let mut fix = match self.mergeable_return(context, creation) {
            Some(statement) => {
                let both = self.span.join(statement.span());
                Fix::new([Edit::replace(both, format!("return {value}"))], Layout::Code)
            }
            None => self.replaced_by(context, format!("{}{value}", creation.head())),
        };
        let verbatim = |edit| Change { edit, layout: Layout::Verbatim };
        fix.changes.extend(removal.into_iter().map(verbatim).chain(lifted_comments));
        Ok((fix, doubts))
    }

    /// The code that makes the whole collection, with the comments of the loop and the creation, and a
    /// change for those that go above it.
    fn filled_collection(
        &self,
        context: &Context<'a>,
        creation: Creation<'a>,
        doubts: &mut Doubts,
    ) -> Result<(String, Option<Change>), Reason> {
        if let Some((call, call_doubts)) = self.shorthand(context)
            && let Some(commented) = self.with_comments(context, call, creation.comment())
        {
            doubts.extend(call_doubts);
            return Ok(commented);
        }
        if self.is_copy() && context.settings.lints.contains(&Lint::NeedlessComprehension) {
            return Err(Skip::NeedlessComprehension.into());
        }
        Ok((self.in_brackets(context, creation), None))
    }

    fn in_brackets(&self, context: &Context<'a>, creation: Creation<'a>) -> String {
        let inside = self.comprehension(context);
        let (open, close) =
            if self.collection == Collection::List { ('[', ']') } else { ('{', '}') };
        match creation.comment() {
            None => format!("{open}{inside}{close}"),
            // A type comment is only read at the end of its statement.
            Some(comment) if is_type_comment(comment) => {
                format!("{open}{inside}{close}  {comment}")
            }
            Some(comment) => {
                let newline = context.source.newline(self.span.start);
                let inside = inside.trim_start_matches(['\r', '\n']);
                format!("{open}  {comment}{newline}{inside}{close}")
            }
        }
    }

    /// The name is now bound only once the collection is full, so nothing may look at it sooner.
    fn check_unseen(
        &self,
        context: &Context<'a>,
        creation: Creation<'a>,
    ) -> Result<Doubts, Reason> {
        let (source, analysis) = (context.source, context.analysis);
        let accumulator = self.accumulator;
        let mut between = creation.id() + 1..self.header;
        let is_adjacent = between.is_empty();
        let mut doubts = Doubts::default();

        // Other code can reach `self.rows`, or a global, at any time.
        let is_shared = !accumulator.is(Kind::Name)
            || !analysis.scopes.variable(accumulator).is_local_to(self.header);
        if is_shared {
            if !is_adjacent {
                return Err(Skip::SeenWhileFilling.about(accumulator.text()));
            }
            doubts.note(Fact::UnseenWhileFilling, accumulator);
            return Ok(doubts);
        }

        //     out = []
        //     if done:
        //         break
        //     for row in rows:
        let variable = analysis.scopes.variable(accumulator);
        let may_jump = between
            .any(|id| matches!(source[id].kind, StatementKind::Break | StatementKind::Continue));
        if may_jump && analysis.liveness.is_read_after_jump(&variable, self.header) {
            return Err(Skip::ReadWithoutLoop.about(accumulator.text()));
        }

        self.note_if_seen_half_filled(context, is_adjacent, &mut doubts);
        Ok(doubts)
    }

    /// For a collection in a variable of the loop's own scope, which now gets its items all at once.
    pub(super) fn note_if_seen_half_filled(
        &self,
        context: &Context<'a>,
        is_adjacent: bool,
        doubts: &mut Doubts,
    ) {
        let (analysis, accumulator) = (context.analysis, self.accumulator);
        let variable = analysis.scopes.variable(accumulator);
        let is_guarded = self.is_guarded(context.source);
        if is_guarded && analysis.liveness.is_read_on_error(&variable, self.header) {
            doubts.note(Fact::UnreadAfterError, accumulator);
        }
        // At module level an exception ends the import, so only code that the loop runs could look.
        let runs_alone =
            || variable.is_global() && !is_guarded && is_adjacent && self.runs_no_code(analysis);
        let is_seen_elsewhere = || {
            variable.is_global() && analysis.index.is_read_elsewhere(&variable.name) != Answer::No
        };
        let is_captured = analysis.liveness.is_captured_around(&variable, self.header);
        if (is_captured || variable.is_global())
            && !runs_alone()
            && (is_captured || is_seen_elsewhere())
        {
            doubts.note(Fact::UnseenWhileFilling, accumulator);
        }
    }

    /// Whether a `try` or a `with` in the loop's own scope may act after an exception.
    pub(super) fn is_guarded(&self, source: &Source) -> bool {
        use StatementKind::*;
        let scope = source[self.header].scope();
        let mut headers = source.enclosing(self.header).take_while(|&id| Some(id) != scope);
        headers.any(|id| !matches!(source[id].kind, If | Elif | For | While))
    }
}

fn check_creation<'a>(context: &Context<'a>, creation: Creation<'a>, doubts: &mut Doubts) {
    // The call of `list()` goes.
    if let Some((constructor, _)) = creation.value.bare().as_call()
        && context.analysis.names.builtin(constructor).is_none()
    {
        doubts.note(Fact::NotPatched, constructor);
    }
    // Outside a function an annotation is evaluated, and now that happens after the loop.
    if let Some(annotation) = creation.statement.annotation()
        && context.source[creation.id()].scope().is_none()
        && annotation.subtree().any(|node| node.is(Kind::Call))
    {
        doubts.note(Fact::AnyOrder, annotation);
    }
}
