//! Where the steps of a path lead, from this file or a folder above it.

use crate::semantic::{PathOp, Paths, Segment};

/// A name with one of these may be a glob, or a template that is filled in later.
const PATTERN_SIGNS: [char; 5] = ['*', '?', '[', '%', '{'];

/// Up some levels, and then down by some names.
#[derive(Clone, Default)]
pub(super) struct Route<'a> {
    pub levels: usize,
    /// The level at which the old code followed symlinks, if it did so on the way up.
    pub resolved_at: Option<usize>,
    pub names: Vec<Segment<'a>>,
    pub ending: Ending<'a>,
    pub has_dots: bool,
    /// How many names come before the last `..` that is still in the old text.
    pub unfolded_at: Option<usize>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Ending<'a> {
    #[default]
    Name,
    Slash,
    /// Text that `/` would not add in the same way, with its first slash.
    Text(Segment<'a>),
    /// `abspath` or `normpath` folds any `..` in a name that is not known.
    Folded,
    /// `realpath` follows a symlink among the names.
    Resolved,
}

impl<'a> Route<'a> {
    /// The route after one more step. `None` if `pathlib` has no plain form of that.
    pub fn then(mut self, op: &PathOp<'a>, paths: &Paths<'a>) -> Option<Self> {
        use PathOp::*;
        match (op, &self.ending) {
            (ToStr, _) => {}
            (_, Ending::Text(_)) => return None,
            (Realpath | Resolve, _) => self.resolve(),
            (Abspath | Normpath, _) => self.fold(),
            (ToPath, _) => self.drop_slash(),
            // The path is absolute already.
            (Absolute | Expanduser | WithHome, _) => {}
            (_, Ending::Folded | Ending::Resolved) => return None,
            // `dirname("a/")` is `"a"`.
            (Dirname, Ending::Slash) => self.drop_slash(),
            (Dirname | Parent, _) => self.cut_last_part()?,
            (Parents(index), _) => (0..=*index).try_for_each(|_| self.cut_last_part())?,
            (Append(segment) | Template(segment), _) => self.append(segment, paths)?,
            (Join(segments), _) => self.join(segments, paths)?,
            (ToPathWith(_) | Divide(_) | JoinPath(_), _) => {
                self.join(op.segments(), paths)?;
                self.drop_slash();
            }
        }
        Some(self)
    }

    /// Whether the old text ends in `..`, which more text or a `dirname` would not climb from.
    pub fn ends_in_dots(&self) -> bool {
        self.unfolded_at == Some(self.names.len()) && self.ending == Ending::Name
    }

    fn drop_slash(&mut self) {
        if self.ending == Ending::Slash {
            self.ending = Ending::Name;
        }
    }

    fn fold(&mut self) {
        self.unfolded_at = None;
        self.drop_slash();
        if self.ending == Ending::Name && !self.names.iter().all(Segment::is_plain_name) {
            self.ending = Ending::Folded;
        }
    }

    fn resolve(&mut self) {
        self.fold();
        if self.names.is_empty() {
            self.resolved_at.get_or_insert(self.levels);
        } else {
            self.ending = Ending::Resolved;
        }
    }

    fn cut_last_part(&mut self) -> Option<()> {
        if self.ends_in_dots() {
            return None;
        }
        self.climb()
    }

    fn climb(&mut self) -> Option<()> {
        match self.names.pop() {
            None => self.levels += 1,
            Some(name) if name.is_plain_name() && !name.text.contains(PATTERN_SIGNS) => {}
            // It may stand for any number of parts.
            Some(_) => return None,
        }
        Some(())
    }

    fn climb_by_dots(&mut self) -> Option<()> {
        self.climb()?;
        (self.has_dots, self.unfolded_at) = (true, Some(self.names.len()));
        Some(())
    }

    /// `path + "/.."`
    fn append(&mut self, segment: &Segment<'a>, paths: &Paths<'a>) -> Option<()> {
        if paths.may_be_more_than_path(segment) {
            return None;
        }
        self.join(&[segment.after_slash()?], paths)
    }

    fn join(&mut self, segments: &[Segment<'a>], paths: &Paths<'a>) -> Option<()> {
        for segment in segments {
            if matches!(self.ending, Ending::Text(_)) {
                return None;
            }
            match &segment.value {
                Some(_) => self.add_literal(segment)?,
                None => self.add_expression(segment, paths)?,
            }
        }
        Some(())
    }

    fn add_literal(&mut self, segment: &Segment<'a>) -> Option<()> {
        // An absolute one starts afresh.
        let value = segment.known_start().filter(|value| !value.starts_with('/'))?;
        // `Path` drops a last `.`, which `dirname` or more text would have met.
        if value.rsplit('/').next() == Some(".") {
            return None;
        }
        for part in value.split('/') {
            self.ending = if part.is_empty() { Ending::Slash } else { Ending::Name };
            match part {
                "" | "." => {}
                ".." => self.climb_by_dots()?,
                name => self.names.push(Segment::literal(name, segment.quote)),
            }
        }
        Some(())
    }

    fn add_expression(&mut self, segment: &Segment<'a>, paths: &Paths<'a>) -> Option<()> {
        let ends_in_slash = paths.written_text(segment).ends_with('/');
        self.ending = if ends_in_slash { Ending::Slash } else { Ending::Name };
        let Some((levels, length)) = segment.leading_dots() else {
            self.names.push(segment.clone());
            return Some(());
        };
        (0..levels).try_for_each(|_| self.climb_by_dots())?;
        let rest = segment.without_start(length);
        // In `f"../{name}"`, a `name` that starts with a slash does not start afresh.
        if ends_in_slash || rest.known_start() == Some("") {
            self.ending = Ending::Text(segment.without_start(length - 1));
        } else {
            self.names.push(rest);
        }
        Some(())
    }
}
