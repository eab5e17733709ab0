//! What other tools' settings say about the Python version and the line length.

use pep440_rs::{Operator, VersionSpecifier, VersionSpecifiers};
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
    // `>=3.8.*` is not valid, but is common.
    let specifiers: VersionSpecifiers =
        requirement.parse().or_else(|_| requirement.replace(".*", "").parse()).ok()?;
    let minor_of = |specifier: &VersionSpecifier| match specifier.version().release() {
        [3, minor, ..] => u8::try_from(*minor).unwrap_or(u8::MAX),
        [major, ..] if *major > 3 => u8::MAX,
        _ => 0,
    };
    let is_lower_bound = |specifier: &&VersionSpecifier| {
        !matches!(
            specifier.operator(),
            Operator::LessThan
                | Operator::LessThanEqual
                | Operator::NotEqual
                | Operator::NotEqualStar
        )
    };
    let lowest = specifiers.iter().filter(is_lower_bound).map(minor_of).max()?;
    let allows_python_2 = specifiers.contains(&pep440_rs::Version::new([2, 7, 18]));
    let is_left_out = |minor| {
        specifiers
            .iter()
            .any(|other| *other.operator() == Operator::NotEqualStar && minor_of(other) == minor)
    };
    Some(
        (lowest..NEWEST_TARGET.0)
            .find(|&minor| allows_python_2 || !is_left_out(minor))
            .map_or(NEWEST_TARGET, Version),
    )
}
