//! Counts, the `--statistics` table and the closing line.

use std::fmt::Write;

use serde_json::json;

use super::json_text;
use crate::engine::{Finding, Grade};
use crate::fix::{Fact, Skip, Verdict};

#[derive(Default)]
pub struct Tally {
    pub files: usize,
    pub fixed: usize,
    /// Those of `fixed` that are safe.
    pub fixed_proved: usize,
    /// Those of `fixed` that rest on a run.
    pub fixed_confirmed: usize,
    /// Those of `fixed` that rest on `--assume`.
    pub fixed_on_trust: usize,
    pub changed_files: usize,
    pub failed: usize,
    pub baselined: usize,
    /// Baseline entries that match nothing.
    pub stale: usize,
    pub has_evidence: bool,
    /// Files that have changed since a run saw them.
    pub stale_evidence: usize,
    /// Unsafe findings that `--fix` would make once a `path-style` is chosen.
    settled_by_style: usize,
    /// There is a tally for each file, and a short sorted list is far smaller than a map.
    reported: Vec<(Group, usize)>,
}

/// Reported sites that share a row of the statistics.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    rule: String,
    grade: Grade,
    /// The whole set of doubted facts, sorted.
    facts: Vec<Fact>,
    /// For sites without a fix, the kind of reason.
    refusal: Option<Skip>,
}

impl Group {
    fn new(rule: &str, finding: &Finding) -> Self {
        let (facts, refusal) = match &finding.site.verdict {
            Verdict::Safe(_) => (Vec::new(), None),
            Verdict::Unsafe(_, doubts) => (doubts.facts().into_iter().collect(), None),
            Verdict::Manual(reason) | Verdict::Skipped(reason) => (Vec::new(), Some(reason.kind)),
        };
        Self { rule: rule.to_owned(), grade: finding.grade, facts, refusal }
    }

    fn reason(&self) -> Option<String> {
        let kinds: Vec<_> = self
            .facts
            .iter()
            .map(|fact| fact.doubt())
            .chain(self.refusal.map(Skip::text))
            .collect();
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
        let is_settled = finding.offered_fix().is_some_and(|fix| fix.is_settled_by_style);
        self.settled_by_style += usize::from(is_settled && finding.grade == Grade::Doubted);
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
        self.fixed_proved += other.fixed_proved;
        self.fixed_confirmed += other.fixed_confirmed;
        self.stale_evidence += other.stale_evidence;
        self.fixed_on_trust += other.fixed_on_trust;
        self.changed_files += other.changed_files;
        self.failed += other.failed;
        self.baselined += other.baselined;
        self.stale += other.stale;
        self.settled_by_style += other.settled_by_style;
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

    /// The findings that have a fix to offer.
    pub fn offered(&self) -> usize {
        self.findings() - self.total(Grade::Refuted) - self.total(Grade::Manual)
    }

    /// The counts with each doubt on its own, so a site with two doubts counts twice.
    fn by_single_doubt(&self) -> Self {
        let mut split = Self::default();
        for (group, number) in &self.reported {
            if group.facts.is_empty() {
                split.count_in(group.clone(), *number);
            }
            for &fact in &group.facts {
                split.count_in(Group { facts: vec![fact], ..group.clone() }, *number);
            }
        }
        split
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
        let split = self.by_single_doubt();
        let rows = split.rows();
        let digits = rows.first().map_or(0, |(_, number)| number.to_string().len());
        let name_width = rows.iter().map(|(group, _)| group.rule.len()).max().unwrap_or(0);
        let grade_width = if self.has_evidence { "confirmed".len() } else { "skipped".len() };
        let mut table = String::new();
        for (group, number) in rows {
            let rule = &group.rule;
            let grade = match group.grade {
                Grade::Confirmed => "confirmed",
                Grade::Assumed => "assumed",
                Grade::Refuted => "refuted",
                grade => grade.safety(),
            };
            let reason = group.reason().unwrap_or_default();
            let mut row =
                format!("{number:>digits$}  {rule:name_width$}  {grade:grade_width$}  {reason}");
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
        let manual = self.total(Grade::Manual);
        if manual > 0 {
            parts.push(format!("{manual} to change by hand"));
        }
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
        let mut line = parts.join(if self.has_evidence { ". " } else { "; " }) + ".";
        if self.stale_evidence > 0 {
            let files = count(self.stale_evidence, "changed file");
            _ = write!(line, " The evidence for {files} is stale: use --observe.");
        }
        line
    }

    /// The line to paste, if a path style would let `--fix` do more.
    pub fn path_style_advice(&self) -> Option<String> {
        let sites = count(self.settled_by_style, "unsafe climb");
        (self.settled_by_style > 0).then(|| {
            format!(
                "--fix would rewrite {sites} from __file__ with a path style (see --explain \
                 pardir-to-dirname); to choose one, add this to the settings: path-style = \"resolve\""
            )
        })
    }

    /// What was found or fixed, and what it would take to fix the rest.
    fn main_parts(&self, summary: Summary) -> Vec<String> {
        if self.files == 0 && self.failed > 0 {
            return Vec::new();
        }
        if self.findings() + self.fixed == 0 {
            return vec![format!("No findings in {}", count(self.files, "file"))];
        }
        if self.has_evidence {
            return self.observed_parts(summary);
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
                if self.offered() > 0 {
                    parts.push(format!("{} left for another --review", self.offered()));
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

    /// Like [`Self::main_parts`], when there is the evidence of a run.
    fn observed_parts(&self, summary: Summary) -> Vec<String> {
        let (proved, confirmed, trusted) = match summary {
            Summary::Check => (
                self.total(Grade::Proved),
                self.total(Grade::Confirmed),
                self.total(Grade::Assumed),
            ),
            _ => {
                let (proved, confirmed) = (self.fixed_proved, self.fixed_confirmed);
                (proved, confirmed, self.fixed - proved - confirmed)
            }
        };
        let bases = match trusted {
            0 => format!("{proved} proved and {confirmed} confirmed by the run"),
            _ => format!(
                "{proved} proved, {confirmed} confirmed by the run and {trusted} taken on trust"
            ),
        };
        let outcome = match summary {
            _ if proved + confirmed + trusted == 0 => String::new(),
            Summary::Check => ": use --fix".to_owned(),
            Summary::Diff => format!(": would be fixed in {}", count(self.changed_files, "file")),
            Summary::Fix | Summary::Review => ": fixed".to_owned(),
        };
        let mut parts = vec![bases + &outcome];
        let refuted = self.total(Grade::Refuted);
        if refuted > 0 {
            parts.push(format!("{refuted} refuted"));
        }
        let (left, why) = match summary {
            Summary::Review => (self.offered(), "left for another --review"),
            _ => (self.total(Grade::Doubted), "not run or not observable: use --review"),
        };
        if left > 0 {
            parts.push(format!("{left} {why}"));
        }
        parts
    }
}

/// Follows a number of fixes, to keep those that are assumed apart from those that are proved.
fn on_trust(assumed: usize) -> String {
    if assumed == 0 { String::new() } else { format!(" ({assumed} assumed, not proved)") }
}
