//! What a rule hands back, and the parts of a fix that all rules share: imports and layout.

mod doubt;
mod fact;
mod importer;
mod layout;
mod reason;
mod removal;

pub use doubt::{Doubt, Doubts};
pub use fact::Fact;
pub use importer::{
    Claims, Import, ImportChanges, ImportEditor, ImportStyle, Importer, MaybeUnused, NewName,
    Obstacle, Precedent, Sorter, Spelling, module_length, module_spelling, section,
};
pub use layout::{LineLength, lay_out, on_one_line, usual_quote};
pub use reason::{Reason, Skip};
pub use removal::{exposes_docstring, remove_line};

use crate::text::{Edit, Span};

/// What the layout may do with the text of an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Nothing: it adds or removes whole lines.
    Verbatim,
    /// Wrap it. Any line breaks in it are laid out afresh.
    Code,
    /// Wrap it, and split or join its string literals.
    Strings {
        reindent: bool,
        /// It is an item of a list, a tuple or a set, where adjacent literals look like a lost comma.
        is_item: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Change {
    pub edit: Edit,
    pub layout: Layout,
}

/// Lands whole or not at all.
#[derive(Clone, Debug, Default)]
pub struct Fix {
    pub changes: Vec<Change>,
    pub imports: ImportChanges,
    /// The names of the variables that it brings into being.
    pub introduced: Vec<String>,
    /// Expressions whose types at run time could change the spelling. `--observe` watches them too.
    pub watched: Vec<Span>,
    /// Values that a run watches too, but that evidence from an earlier release lacks.
    pub also_watched: Vec<Span>,
    /// Whether choosing a `path-style` would take away the doubts about it.
    pub is_settled_by_style: bool,
}

impl Fix {
    pub fn new(edits: impl IntoIterator<Item = Edit>, layout: Layout) -> Self {
        Self {
            changes: edits.into_iter().map(|edit| Change { edit, layout }).collect(),
            ..Self::default()
        }
    }
}

/// A piece of code that a rule looked at, and what it decided.
#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub message: String,
    pub verdict: Verdict,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Safe(Fix),
    /// With every fact that could not be proved.
    Unsafe(Fix, Doubts),
    /// It must change, and only a person can change it.
    Manual(Reason),
    Skipped(Reason),
}

impl Verdict {
    /// Rules return `Err` to skip, and otherwise the fix with their doubts about it.
    pub fn of(outcome: Result<(Fix, Doubts), Reason>) -> Self {
        match outcome {
            Ok((fix, doubts)) if doubts.is_empty() => Self::Safe(fix),
            Ok((fix, doubts)) => Self::Unsafe(fix, doubts),
            Err(reason) => Self::Skipped(reason),
        }
    }

    pub fn fix(&self) -> Option<&Fix> {
        match self {
            Self::Safe(fix) | Self::Unsafe(fix, _) => Some(fix),
            Self::Manual(_) | Self::Skipped(_) => None,
        }
    }

    pub fn doubts(&self) -> Option<&Doubts> {
        match self {
            Self::Unsafe(_, doubts) => Some(doubts),
            Self::Safe(_) | Self::Manual(_) | Self::Skipped(_) => None,
        }
    }

    /// Why it is not safe, as one text.
    pub fn reason(&self) -> Option<String> {
        match self {
            Self::Safe(_) => None,
            Self::Unsafe(_, doubts) => {
                let texts: Vec<_> = doubts.distinct().map(|doubt| doubt.text.as_str()).collect();
                Some(texts.join("; "))
            }
            Self::Manual(reason) | Self::Skipped(reason) => Some(reason.text.clone()),
        }
    }
}
