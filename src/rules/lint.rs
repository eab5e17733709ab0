//! The checks of other linters that a fix could offend, and that a project may have switched on.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lint {
    FStringInRaise,
    FStringInLogging,
    NeedlessComprehension,
    LongLine,
}

/// The words for a check in ruff's settings.
pub struct RuffRule {
    pub code: &'static str,
    pub name: &'static str,
    pub category: &'static str,
}

/// The words for a check in pylint's settings.
pub struct PylintMessage {
    pub id: &'static str,
    pub name: &'static str,
    pub checker: &'static str,
}

impl Lint {
    pub const ALL: [Self; 4] =
        [Self::FStringInRaise, Self::FStringInLogging, Self::NeedlessComprehension, Self::LongLine];

    /// None of these is among ruff's defaults.
    pub fn in_ruff(self) -> RuffRule {
        let (code, name, category) = match self {
            Self::FStringInRaise => ("EM102", "f-string-in-exception", "pedantic"),
            Self::FStringInLogging => ("G004", "logging-f-string", "pedantic"),
            Self::NeedlessComprehension => ("C416", "unnecessary-comprehension", "pedantic"),
            Self::LongLine => ("E501", "line-too-long", "formatting"),
        };
        RuffRule { code, name, category }
    }

    /// All of these are among pylint's defaults.
    pub fn in_pylint(self) -> Option<PylintMessage> {
        let (id, name, checker) = match self {
            Self::FStringInRaise => return None,
            Self::FStringInLogging => ("W1203", "logging-fstring-interpolation", "logging"),
            Self::NeedlessComprehension => ("R1721", "unnecessary-comprehension", "refactoring"),
            Self::LongLine => ("C0301", "line-too-long", "format"),
        };
        Some(PylintMessage { id, name, checker })
    }
}
