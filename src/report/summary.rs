//! Counts, the `--statistics` table and the closing line.

use std::fmt::Write;

use serde_json::json;

use super::json_text;
use crate::engine::{Finding, Grade};
use crate::fix::{Fact, Verdict};

#[derive(Default)]
pub struct Tally {
    pub files: usize,
    pub fixed: usize,
    /// Those of `fixed` that rest on `--assume`.
    pub fixed_on_trust: usize,
    pub changed_files: usize,
    pub failed: usize,
    pub baselined: usize,
    /// Baseline entries that match nothing.
    pub stale: usize,
    /// There is a tally for each file, and a short sorted list is far smaller than a map.
    reported: Vec<(Group, usize)>,
}

/// Reported sites that share a row of the statistics.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    rule: String,
    grade: Grade,
    /// The whole set of doubted facts, sorted.
    facts: Vec<Fact>,
    /// For skipped sites, the kind of reason.
    refusal: Option<&'static str>,
}

impl Group {
    fn new(rule: &str, finding: &Finding) -> Self {
        let (facts, refusal) = match &finding.site.verdict {
            Verdict::Safe(_) => (Vec::new(), None),
            Verdict::Unsafe(_, doubts) => (doubts.facts().into_iter().collect(), None),
            Verdict::Skipped(reason) => (Vec::new(), Some(reason.kind)),
        };
        Self { rule: rule.to_owned(), grade: finding.grade, facts, refusal }
    }

    fn reason(&self) -> Option<String> {
        let kinds: Vec<_> =
            self.facts.iter().map(|fact| fact.doubt()).chain(self.refusal).collect();
        (!kinds.is_empty()).then(|| kinds.join("; ").replace("{}", "..."))
    }

    fn names(&self) -> Vec<&'static str> {
        self.facts.iter().map(|fact| fact.name()).collect()
    }
}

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
    pub fn report(&mut self, rule: &str, finding: &Finding) {
        self.count_in(Group::new(rule, finding), 1);
    }

    fn count_in(&mut self, group: Group, number: usize) {
        match self.reported.binary_search_by(|(other, _)| other.cmp(&group)) {
            Ok(index) => self.reported[index].1 += number,
            Err(index) => self.reported.insert(index, (group, number)),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.files += other.files;
        self.fixed += other.fixed;
        self.fixed_on_trust += other.fixed_on_trust;
        self.changed_files += other.changed_files;
        self.failed += other.failed;
        self.baselined += other.baselined;
        self.stale += other.stale;
        for (group, number) in other.reported {
            self.count_in(group, number);
        }
    }

    fn total(&self, grade: Grade) -> usize {
        let groups = self.reported.iter().filter(|(group, _)| group.grade == grade);
        groups.map(|(_, number)| number).sum()
    }

    /// Skipped sites are not findings.
    pub fn findings(&self) -> usize {
        let all: usize = self.reported.iter().map(|(_, number)| number).sum();
        all - self.total(Grade::Skipped)
    }

    /// The largest group first.
    fn rows(&self) -> Vec<&(Group, usize)> {
        let mut rows: Vec<_> = self.reported.iter().collect();
        rows.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
        rows
    }

    pub fn statistics_as_json(&self) -> String {
        let row = |(group, number): &(Group, usize)| {
            json!({
                "count": number,
                "rule": group.rule,
                "safety": group.grade.safety(),
                "reason": group.reason(),
                "doubts": group.names(),
                "evidence": group.grade.evidence(),
            })
        };
        json_text(&self.rows().into_iter().map(row).collect()) + "\n"
    }

    pub fn statistics(&self) -> String {
        let rows = self.rows();
        let digits = rows.first().map_or(0, |(_, number)| number.to_string().len());
        let name_width = rows.iter().map(|(group, _)| group.rule.len()).max().unwrap_or(0);
        let mut table = String::new();
        for (group, number) in rows {
            let rule = &group.rule;
            let grade = match group.grade {
                Grade::Assumed => "assumed",
                grade => grade.safety(),
            };
            let reason = group.reason().unwrap_or_default();
            let mut row = format!("{number:>digits$}  {rule:name_width$}  {grade:7}  {reason}");
            if !group.facts.is_empty() {
                _ = write!(row, " [{}]", group.names().join(","));
            }
            _ = writeln!(table, "{}", row.trim_end());
        }
        table
    }

    /// What happened, and what to run next.
    pub fn closing_line(&self, summary: Summary) -> String {
        let mut parts = self.main_parts(summary);
        let skipped = self.total(Grade::Skipped);
        if skipped > 0 {
            parts.push(format!("{skipped} skipped"));
        }
        if self.baselined > 0 {
            parts.push(format!("{} hidden by the baseline", self.baselined));
        }
        if self.stale > 0 {
            let stale =
                if self.stale == 1 { "entry no longer matches" } else { "entries no longer match" };
            parts.push(format!("{} baseline {stale} (--write-baseline refreshes it)", self.stale));
        }
        if self.failed > 0 {
            parts.push(format!("{} could not be processed", count(self.failed, "file")));
        }
        parts.join("; ") + "."
    }

    /// What was found or fixed, and what it would take to fix the rest.
    fn main_parts(&self, summary: Summary) -> Vec<String> {
        if self.files == 0 && self.failed > 0 {
            return Vec::new();
        }
        if self.findings() + self.fixed == 0 {
            return vec![format!("No findings in {}", count(self.files, "file"))];
        }
        let fixed = self.fixed;
        let basis = on_trust(self.fixed_on_trust);
        let assumed = self.total(Grade::Assumed);
        let fixable = self.total(Grade::Proved) + assumed;
        let mut parts = Vec::new();
        let flags_for_the_rest = match summary {
            Summary::Check => {
                parts.push(count(self.findings(), "finding"));
                if fixable > 0 {
                    parts.push(format!("{fixable} can be fixed with --fix{}", on_trust(assumed)));
                }
                "--fix --unsafe-fixes, or --review"
            }
            Summary::Diff => {
                let files = count(self.changed_files, "file");
                parts.push(format!("{fixed} would be fixed in {files} by --fix{basis}"));
                "--unsafe-fixes"
            }
            Summary::Fix => {
                parts.push(format!("{fixed} fixed{basis}"));
                "--unsafe-fixes"
            }
            Summary::Review => {
                parts.push(format!("{fixed} fixed"));
                if self.findings() > 0 {
                    parts.push(format!("{} left for another --review", self.findings()));
                }
                return parts;
            }
        };
        let doubted = self.total(Grade::Doubted);
        if doubted > 0 {
            let more = if fixable + fixed > 0 { " more" } else { "" };
            parts.push(format!("{doubted}{more} with {flags_for_the_rest}"));
        }
        parts
    }
}

/// Follows a number of fixes, to keep those that are assumed apart from those that are proved.
fn on_trust(assumed: usize) -> String {
    if assumed == 0 { String::new() } else { format!(" ({assumed} assumed, not proved)") }
}
