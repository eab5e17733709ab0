//! What other tools' settings say about the Python version and the line length.

use pep440_rs::{Operator, VersionSpecifiers};
use toml::de::DeTable;

use super::file::{as_number, lookup};
use super::options::{NEWEST_TARGET, minor_version};
use crate::syntax::Version;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Neighbours {
    pub python_floor: Option<Version>,
    pub ruff_target: Option<Version>,
    pub line_length: Option<usize>,
}

impl Neighbours {
    pub fn of_pyproject(document: &DeTable) -> Self {
        let ruff = lookup(document, &["tool", "ruff"])
            .and_then(|value| value.get_ref().as_table())
            .map(Self::of_ruff);
        let black = lookup(document, &["tool", "black", "line-length"])
            .or(lookup(document, &["tool", "black", "line_length"]));
        let requirement = lookup(document, &["project", "requires-python"])
            .and_then(|value| value.get_ref().as_str());
        ruff.unwrap_or_default().or(Self {
            python_floor: requirement.and_then(floor),
            ruff_target: None,
            line_length: black.and_then(as_number),
        })
    }

    pub fn of_ruff(table: &DeTable) -> Self {
        let target =
            table.get("target-version").and_then(|value| minor_version(value.get_ref().as_str()?));
        Self {
            python_floor: None,
            ruff_target: target.map(|target| target.min(NEWEST_TARGET)),
            line_length: table.get("line-length").and_then(as_number),
        }
    }

    /// Fills the gaps from a file further away.
    pub fn or(self, further: Self) -> Self {
        Self {
            python_floor: self.python_floor.or(further.python_floor),
            ruff_target: self.ruff_target.or(further.ruff_target),
            line_length: self.line_length.or(further.line_length),
        }
    }
}

/// The oldest minor version that a requirement allows. Python 2 counts as 3.0.
fn floor(requirement: &str) -> Option<Version> {
    let specifiers: VersionSpecifiers = requirement.parse().ok()?;
    let is_lower_bound = |operator: &Operator| {
        !matches!(
            operator,
            Operator::LessThan
                | Operator::LessThanEqual
                | Operator::NotEqual
                | Operator::NotEqualStar
        )
    };
    let bounds = specifiers.iter().filter(|specifier| is_lower_bound(specifier.operator()));
    let minors = bounds.map(|specifier| match specifier.version().release() {
        [3, minor, ..] => *minor,
        [major, ..] if *major > 3 => u64::MAX,
        _ => 0,
    });
    Some(Version(u8::try_from(minors.max()?).unwrap_or(u8::MAX)).min(NEWEST_TARGET))
}
