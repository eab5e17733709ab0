//! The oldest Python that a file must run on. Fixes are only safe if it is right, so where
//! declarations disagree, the oldest wins.

mod packaging;
mod requirement;
mod script;
mod setup_py;

pub(super) use packaging::Packaging;
pub(super) use script::declared_in_file;
pub use script::has_python_2_statement;

use crate::syntax::Version;

const NEWEST_TARGET: Version = Version(15);

/// For a project that declares nothing.
const ASSUMED: Version = Version(11);
/// For a declaration that gives no floor. It is the first Python with f-strings.
const CAUTIOUS: Version = Version(6);

/// Reads `py39` or `3.9`.
pub fn parse_target(text: &str) -> Result<Version, String> {
    let complaint = format!("unknown target version `{text}` (targets run from py30 to py315)");
    match minor_version(text) {
        Some(version) if version <= NEWEST_TARGET => Ok(version),
        Some(_) => Err(format!("{complaint}; did you mean `py3{}`?", NEWEST_TARGET.0)),
        None => Err(complaint),
    }
}

fn minor_version(text: &str) -> Option<Version> {
    let digits = ["py3.", "py3", "3."].iter().find_map(|prefix| text.strip_prefix(prefix))?;
    digits.parse().ok().map(Version)
}

/// What a declaration allows, from the oldest to the least known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Floor {
    OnlyPython2,
    /// Support for both Python 2 and Python 3 counts as 3.0.
    At(Version),
    /// It cannot be read, or has no lower bound.
    Unknown,
}

impl Floor {
    const BOTH_PYTHONS: Self = Self::At(Version(0));

    fn at(version: Version) -> Self {
        Self::At(version.min(NEWEST_TARGET))
    }

    /// Reads a target as ruff and black spell it, such as `py39` or `py27`.
    pub fn of_tag(tag: &str) -> Self {
        let tag = tag.to_ascii_lowercase();
        if tag.starts_with("py2") {
            return Self::BOTH_PYTHONS;
        }
        minor_version(&tag).map_or(Self::Unknown, Self::at)
    }
}

#[derive(Clone)]
pub struct Declaration {
    pub floor: Floor,
    /// Where it stands, such as "requires-python in pyproject.toml".
    pub origin: String,
}

impl Declaration {
    /// The first of the oldest. One with a floor beats one without.
    pub fn oldest(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().min_by_key(|declaration| declaration.floor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The command line gave it, and nothing overrides that.
    Ordered,
    Declared,
    /// The code is for Python 2 alone, and must be left as it is.
    Python2,
    /// A declaration exists, but gives no floor.
    Cautious,
    /// Nothing is declared.
    Assumed,
}

/// A target version, and why.
#[derive(Clone, Debug)]
pub struct PythonTarget {
    pub version: Version,
    pub basis: Basis,
    pub origin: String,
}

impl PythonTarget {
    pub(super) fn assumed() -> Self {
        Self { version: ASSUMED, basis: Basis::Assumed, origin: String::new() }
    }

    /// `classified` is the oldest Python among the project's trove classifiers. They are often
    /// out of date, so they count only where nothing gives a floor, and never raise the default.
    pub(super) fn of_project(
        declared: Option<Declaration>,
        classified: Option<Declaration>,
    ) -> Self {
        let has_floor = declared.as_ref().is_some_and(|found| found.floor != Floor::Unknown);
        let declaration = match classified {
            Some(classified) if !has_floor && classified.floor <= Floor::At(ASSUMED) => {
                Some(classified)
            }
            _ => declared,
        };
        declaration.map_or_else(Self::assumed, Self::from)
    }

    /// The target of a file with a declaration of its own, if that changes anything.
    pub(super) fn revised_by(&self, own: Declaration) -> Option<Self> {
        let own = Self::from(own);
        let wins = match self.basis {
            _ if own.basis == Basis::Python2 => true,
            Basis::Ordered => false,
            Basis::Declared => own.version < self.version,
            Basis::Python2 | Basis::Cautious | Basis::Assumed => true,
        };
        wins.then_some(own)
    }

    /// What the user should hear if the version is a guess.
    pub fn guess(&self) -> Option<String> {
        let reason = match self.basis {
            Basis::Assumed => "no version is declared".to_owned(),
            Basis::Cautious => format!("{} gives no floor that can be read", self.origin),
            Basis::Ordered | Basis::Declared | Basis::Python2 => return None,
        };
        Some(format!("assumed Python 3.{}, as {reason}", self.version.0))
    }
}

impl From<Declaration> for PythonTarget {
    fn from(Declaration { floor, origin }: Declaration) -> Self {
        let (version, basis) = match floor {
            Floor::OnlyPython2 => (Version(0), Basis::Python2),
            Floor::At(version) => (version, Basis::Declared),
            Floor::Unknown => (CAUTIOUS, Basis::Cautious),
        };
        Self { version, basis, origin }
    }
}
