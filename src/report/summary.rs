//! Counts, the `--statistics` table and the closing line.

use std::fmt::Write;

use serde_json::json;

use super::{json_text, safety};
use crate::fix::Verdict;

#[derive(Default)]
pub struct Tally {
    pub files: usize,
    pub fixed: usize,
    pub changed_files: usize,
    pub failed: usize,
    pub baselined: usize,
    /// Baseline entries that match nothing.
    pub stale: usize,
    /// The reported sites, by rule, safety and kind of reason.
    reported: Vec<(Group, usize)>,
}

type Group = (String, &'static str, &'static str);

/// Which closing line to write.
#[derive(Clone, Copy)]
pub enum Summary {
    Check,
    Diff,
    Fix,
    Review,
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Tally {
    pub fn report(&mut self, rule: &str, verdict: &Verdict) {
        self.count_in(
            (rule.to_owned(), safety(verdict), verdict.reason().map_or("", |reason| reason.kind)),
            1,
        );
    }

    /// There is a tally for each file, and a short sorted list is far smaller than a map.
    fn count_in(&mut self, group: Group, number: usize) {
        match self.reported.binary_search_by(|(other, _)| other.cmp(&group)) {
            Ok(index) => self.reported[index].1 += number,
            Err(index) => self.reported.insert(index, (group, number)),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.files += other.files;
        self.fixed += other.fixed;
        self.changed_files += other.changed_files;
        self.failed += other.failed;
        self.baselined += other.baselined;
        self.stale += other.stale;
        other.reported.into_iter().for_each(|(group, number)| self.count_in(group, number));
    }

    fn total(&self, wanted: &str) -> usize {
        self.reported
            .iter()
            .filter(|((_, safety, _), _)| *safety == wanted)
            .map(|(_, number)| number)
            .sum()
    }

    /// Skipped sites are not findings.
    pub fn findings(&self) -> usize {
        self.total("safe") + self.total("unsafe")
    }

    pub fn statistics(&self, as_json: bool) -> String {
        let mut rows: Vec<_> = self
            .reported
            .iter()
            .map(|&((ref rule, safety, kind), number)| {
                (number, rule, safety, kind.replace("{}", "..."))
            })
            .collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.0));
        if as_json {
            let row = |(number, rule, safety, reason): &(usize, _, _, String)| json!({"count": number, "rule": rule, "safety": safety, "reason": Some(reason).filter(|reason| !reason.is_empty())});
            return json_text(&rows.iter().map(row).collect()) + "\n";
        }
        let digits = rows.first().map_or(0, |row| row.0.to_string().len());
        let name_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
        rows.iter().fold(String::new(), |mut out, (number, rule, safety, reason)| {
            _ = writeln!(
                out,
                "{}",
                format!("{number:>digits$}  {rule:name_width$}  {safety:7}  {reason}").trim_end()
            );
            out
        })
    }

    /// What happened, and what to run next.
    pub fn closing_line(&self, summary: Summary) -> String {
        let (safe, not_safe) = (self.total("safe"), self.total("unsafe"));
        let more = |flags: &str| {
            (not_safe > 0).then(|| {
                format!(
                    "{not_safe}{} with {flags}",
                    if safe + self.fixed > 0 { " more" } else { "" }
                )
            })
        };
        let mut parts = match summary {
            _ if self.files == 0 && self.failed > 0 => Vec::new(),
            _ if self.findings() + self.fixed == 0 => {
                vec![Some(format!("No findings in {}", count(self.files, "file")))]
            }
            Summary::Check => {
                let fixable = (safe > 0).then(|| format!("{safe} can be fixed with --fix"));
                vec![
                    Some(count(self.findings(), "finding")),
                    fixable,
                    more("--fix --unsafe-fixes, or --review"),
                ]
            }
            Summary::Diff => vec![
                Some(format!(
                    "{} would be fixed in {} by --fix",
                    self.fixed,
                    count(self.changed_files, "file")
                )),
                more("--unsafe-fixes"),
            ],
            Summary::Fix => vec![Some(format!("{} fixed", self.fixed)), more("--unsafe-fixes")],
            Summary::Review => vec![
                Some(format!("{} fixed", self.fixed)),
                (self.findings() > 0)
                    .then(|| format!("{} left for another --review", self.findings())),
            ],
        };
        let stale =
            if self.stale == 1 { "entry no longer matches" } else { "entries no longer match" };
        parts.extend([
            (self.total("skipped") > 0).then(|| format!("{} skipped", self.total("skipped"))),
            (self.baselined > 0).then(|| format!("{} hidden by the baseline", self.baselined)),
            (self.stale > 0).then(|| {
                format!("{} baseline {stale} (--write-baseline refreshes it)", self.stale)
            }),
            (self.failed > 0)
                .then(|| format!("{} could not be processed", count(self.failed, "file"))),
        ]);
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ") + "."
    }
}
