//! The floor of a requirement such as `>=3.9,<4`, in PEP 440's spelling or Poetry's.

use pep440_rs::{Operator, VersionSpecifier};

use super::{CAUTIOUS, Floor, NEWEST_TARGET};
use crate::syntax::Version;

pub(super) fn floor(requirement: &str) -> Floor {
    // Poetry writes alternatives as `~2.7 || ^3.5`.
    let alternatives = requirement.split('|').filter(|part| !part.trim().is_empty());
    alternatives.map(floor_of_alternative).reduce(either).unwrap_or(Floor::Unknown)
}

/// The floor of code that must satisfy whichever of two requirements applies.
pub(super) fn either(first: Floor, second: Floor) -> Floor {
    match (first.min(second), first.max(second)) {
        (Floor::OnlyPython2, Floor::OnlyPython2) => Floor::OnlyPython2,
        (Floor::OnlyPython2, _) => Floor::BOTH_PYTHONS,
        (Floor::At(known), Floor::Unknown) if known >= CAUTIOUS => Floor::Unknown,
        (older, _) => older,
    }
}

fn floor_of_alternative(text: &str) -> Floor {
    let Some(specifiers) = specifiers(text) else {
        return Floor::Unknown;
    };
    let bounds = || specifiers.iter().filter(|specifier| is_lower_bound(specifier));
    // A minor version is allowed if its first release is, or its last, or one that a bound names.
    let allows = |major: u64, minor: u64| {
        let named = bounds().filter_map(|bound| bound.version().release().get(2).copied());
        let next = named.clone().map(|patch| patch.saturating_add(1));
        [0, 99].into_iter().chain(named).chain(next).any(|patch| {
            let release = pep440_rs::Version::new([major, minor, patch]);
            specifiers.iter().all(|specifier| specifier.contains(&release))
        })
    };
    let allows_python_2 = (0..=7).any(|minor| allows(2, minor));
    let Some(oldest) = (0..=u8::MAX).find(|&minor| allows(3, minor.into())) else {
        return if allows_python_2 { Floor::OnlyPython2 } else { Floor::Unknown };
    };
    // `<4` says nothing about the floor, but `!=3.0.*` and `<3.6` were written for old Pythons.
    let says_nothing = bounds().next().is_none() && oldest == 0 && allows(3, CAUTIOUS.0.into());
    if says_nothing {
        Floor::Unknown
    } else if allows_python_2 {
        Floor::BOTH_PYTHONS
    } else {
        Floor::At(Version(oldest).min(NEWEST_TARGET))
    }
}

fn is_lower_bound(specifier: &VersionSpecifier) -> bool {
    !matches!(
        specifier.operator(),
        Operator::LessThan | Operator::LessThanEqual | Operator::NotEqual | Operator::NotEqualStar
    )
}

/// Clauses may be parted by commas or spaces, and a stray comma is forgiven.
fn specifiers(text: &str) -> Option<Vec<VersionSpecifier>> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let is_operator = |c: char| "<>=!~^".contains(c);
    let mut specifiers = Vec::new();
    let mut rest = text.trim_matches(is_separator);
    while !rest.is_empty() {
        let (operator, after) = rest.split_at(rest.find(|c| !is_operator(c))?);
        let after = after.trim_start();
        let end = after.find(|c| is_separator(c) || is_operator(c)).unwrap_or(after.len());
        let (version, after) = after.split_at(end);
        for clause in standard_clauses(operator, version) {
            specifiers.push(clause.parse().ok()?);
        }
        rest = after.trim_start_matches(is_separator);
    }
    Some(specifiers)
}

/// One clause, respelt as PEP 440 wants it.
fn standard_clauses(operator: &str, version: &str) -> Vec<String> {
    let release = version.trim_end_matches(".*");
    let major = release.split('.').next().unwrap_or(release);
    match operator {
        "" if version == "*" => Vec::new(),
        "" | "=" | "===" => vec![format!("=={version}")],
        "==" | "!=" => vec![format!("{operator}{version}")],
        // Poetry's `~3.7` ends before 3.8, but only its start and its major version matter here.
        "^" | "~" | "~=" => vec![format!(">={release}"), format!("=={major}.*")],
        // `>=3.8.*` is not valid, but is common.
        _ => vec![format!("{operator}{release}")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floors_in_both_spellings() {
        for (requirement, minor) in [
            (">=3.9", 9),
            (" >= 3.9.2 , <4,", 9),
            (">3.7", 7),
            (">3.7.2,<3.7.5", 7),
            (">=3.8.*", 8),
            ("~=3.10", 10),
            ("==3.9.4", 9),
            ("3.9", 9),
            ("3.9.*", 9),
            (">=3.7 <4.0", 7),
            (">=3.7,!=3.7.*", 8),
            (">=3.12.0rc1", 12),
            (">=3.40", 15),
            ("^3.7", 7),
            ("~3.8.1", 8),
            ("^3.10 || ^3.8", 8),
            ("~2.7 || ^3.6", 0),
            (">=2.7,!=3.0.*,!=3.1.*", 0),
            ("!=3.0.*,!=3.1.*", 0),
            ("<3.6", 0),
            (">=3", 0),
        ] {
            assert_eq!(floor(requirement), Floor::At(Version(minor)), "{requirement}");
        }
        for requirement in ["", "*", "<4", "<=3.12", "!=3.9.1", ">=", "{{ v }}", ">=3.9,<3.8"] {
            assert_eq!(floor(requirement), Floor::Unknown, "{requirement}");
        }
        for requirement in ["<3", ">=2.6,<3.0", "==2.7.*", "~=2.7", "^2.7"] {
            assert_eq!(floor(requirement), Floor::OnlyPython2, "{requirement}");
        }
    }
}
