//! Uses that reach the old name through something else: `tools.parse`, or a star import.

use super::{Found, Renamer};
use crate::fix::{Doubts, Fix, Importer, Layout, Reason, Skip};
use crate::rules::project::dotted::Dotted;
use crate::semantic::Binding;
use crate::text::{Edit, Span};

impl<'a> Renamer<'_, 'a> {
    pub(super) fn use_sites(&self) -> Vec<Found> {
        let mut uses = Dotted::all_ending_in(self.analysis, self.last_word());
        uses.retain(|dotted| {
            self.may_be_old_name(dotted)
                && !self.belongs_to_another_site(dotted)
                && !self.defines_new_name(dotted.place)
        });
        uses.iter()
            .map(|dotted| Found { span: dotted.span(), outcome: self.rewrite_use(dotted) })
            .collect()
    }

    /// A bare name changes where it is bound, or is the definition. And `old.tools` changes together
    /// with `import old.tools`.
    fn belongs_to_another_site(&self, dotted: &Dotted<'a>) -> bool {
        let origins = self.analysis.origins.of_name(dotted.words[0], dotted.place);
        origins.all.iter().any(|origin| match origin.binding {
            Binding::Implicit => false,
            Binding::Import(alias) if self.imports_old_module(alias) => !alias.is_renamed(),
            _ => dotted.words.len() == 1,
        })
    }

    fn rewrite_use(&self, dotted: &Dotted<'a>) -> Result<(Fix, Doubts), Reason> {
        let (root, place) = (dotted.words[0], dotted.place);
        if place.access().writes() {
            return Err(Skip::ReplacesOldName.into());
        }
        if let Some(obstacle) = dotted.obstacle() {
            return Err(obstacle.into());
        }
        if self.analysis.origins.of_name(root, place).is_mixed {
            return Err(Skip::BoundTwice.about(root));
        }
        let mut doubts = Doubts::default();
        if let Some(edit) = self.edit_of_last_words(dotted) {
            return Ok((Fix::new([edit], Layout::Code), doubts));
        }
        let mut importer = Importer::new(self.analysis);
        let edit = Edit::replace(dotted.span(), self.spell_new_name(dotted, &mut importer)?);
        dotted.drop_if_unused(self.analysis, &mut importer);
        if dotted.words.len() > 1 {
            dotted.doubt_if_patched(self.analysis, &mut doubts);
        }
        Ok((Fix { imports: importer.finish(), ..Fix::new([edit], Layout::Code) }, doubts))
    }

    /// If the first words lead to the new name as well, only the rest changes: `datetime.utcnow`
    /// becomes `datetime.now`.
    fn edit_of_last_words(&self, dotted: &Dotted<'a>) -> Option<Edit> {
        let kept_words = (1..dotted.words.len()).rev().find_map(|count| {
            let length = self.from.len().checked_sub(dotted.words.len() - count)?;
            let is_shared = self.to.path.get(..length) == Some(&self.from[..length]);
            (is_shared && length >= self.to.module_length()).then_some((count, length))
        });
        let (count, length) = kept_words?;
        let source = self.context.source;
        let kept = &source.text()[Span::new(dotted.span().start, dotted.spans[count - 1].end)];
        let is_one_word_for_another =
            count + 1 == dotted.words.len() && length + 1 == self.to.path.len();
        if is_one_word_for_another {
            let end = dotted.span().end;
            let word = Span::new(end - self.last_word().len(), end);
            return Some(Edit::replace(word, self.to.path[length]));
        }
        (!kept.contains('(')).then(|| Edit::replace(dotted.span(), self.to.after(kept, length)))
    }

    fn spell_new_name(
        &self,
        dotted: &Dotted<'a>,
        importer: &mut Importer<'_, 'a>,
    ) -> Result<String, Reason> {
        let place = dotted.place;
        if self.context.source.text()[dotted.span()].contains('#') {
            return Err(Skip::LosesComment.into());
        }
        let Some(words) = &self.own_name_for_new else {
            let spelt = importer.spell(&self.to, place, &dotted.precedent(self.analysis));
            return spelt.map_err(|obstacle| obstacle.reason(Skip::NewNameIsTaken));
        };
        // A module does not import from itself.
        let scopes = &self.analysis.scopes;
        let variable = scopes.lookup(words[0], place);
        let runs_later = self.context.source[place.statement()]
            .scope()
            .is_some_and(|id| !self.context.source.is_class(Some(id)));
        let is_bound = scopes
            .writes(&variable)
            .iter()
            .any(|&write| runs_later || scopes.has_run_before(write, place));
        if variable.is_global() && is_bound {
            importer.rely_on(words[0], place);
            Ok(words.join("."))
        } else {
            Err(Skip::NewNameIsUnbound.about(words[0]))
        }
    }
}
