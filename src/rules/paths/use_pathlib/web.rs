//! Chooses the variables that become `Path`s, and groups the expressions that they link.

use super::Job;
use super::expression::{PathExpression, Sink};
use super::plan::{Plan, Tally};
use super::variables::{VariableId, Variables};
use crate::fix::Skip;
use crate::semantic::{Answer, Need, Outcome, Variable};

/// Any choice is sound, so the search for a better one may stop early.
const MOST_PASSES: usize = 8;

/// Expressions that must change together, because they write and read the same variables.
pub struct Web<'w, 'a> {
    /// In source order, outer before inner.
    pub paths: Vec<(&'w PathExpression<'a>, Plan<'a>)>,
    /// The variables that become `Path`s, in order.
    pub variables: Vec<VariableId>,
}

impl<'w, 'a> Web<'w, 'a> {
    /// The expression that a finding points at.
    pub fn first_path(&self) -> Option<&'w PathExpression<'a>> {
        let is_shown = |path: &&PathExpression| path.calls_os() || !self.variables.is_empty();
        let changed = self.paths.iter().filter(|(_, plan)| plan.changes_text());
        changed.map(|&(path, _)| path).find(is_shown)
    }

    pub fn has_variable(&self, id: VariableId) -> bool {
        self.variables.binary_search(&id).is_ok()
    }

    pub fn reads_better(&self) -> bool {
        let Tally { lost, wrappers, joins } = self.paths.iter().map(|(_, plan)| plan.tally).sum();
        let ([(path, _)], []) = (&self.paths[..], &self.variables[..]) else {
            return lost > wrappers + joins;
        };
        // `open(Path(folder, name))` loses one call for another, but wraps nothing.
        let is_opened = match path.sink {
            Sink::Received(_, Some(argument)) => argument.function.outcome == Outcome::File,
            // The same goes for `draft.rename(Path(folder, name))`.
            Sink::Received(need, None) => need == Need::Target,
            _ => false,
        };
        if is_opened && wrappers == 0 {
            return true;
        }
        // `os.path.join(Path(__file__).parents[1], "data")` is half of each style.
        let gains = lost + usize::from(path.mixes_styles());
        // `print(Path.cwd())` and `normpath(Path(a, b))` go straight back to text.
        let costs = wrappers + joins + usize::from(path.is_received_as_text());
        gains > costs
    }
}

pub fn weave<'w, 'a>(
    job: &Job<'_, 'a>,
    variables: &mut Variables<'a>,
    paths: &'w [PathExpression<'a>],
) -> Vec<Web<'w, 'a>> {
    let mut choice = Choice::new(variables, paths);
    choice.drop_the_unprofitable();
    // Other files are searched last, and only for the constants that are worth changing.
    let mut has_changed = false;
    for id in 0..variables.len() {
        if choice.becomes_path[id] && is_shared(job, &variables[id].variable) {
            variables.refuse(id, Skip::PathIsReadElsewhere);
            choice.becomes_path[id] = false;
            has_changed = true;
        }
    }
    if has_changed {
        choice.drop_the_unprofitable();
    }
    choice.webs()
}

/// Whether another file may read a variable, or give it text.
fn is_shared<'a>(job: &Job<'_, 'a>, variable: &Variable<'a>) -> bool {
    let index = &job.context.analysis.index;
    (variable.is_global() && index.is_read_elsewhere(&variable.name) != Answer::No)
        || index.is_rebound_elsewhere(variable) != Answer::No
}

struct Choice<'w, 'a> {
    paths: &'w [PathExpression<'a>],
    /// By variable: the positions of the expressions that read or write it.
    touching: Vec<Vec<usize>>,
    /// By variable.
    becomes_path: Vec<bool>,
}

impl<'w, 'a> Choice<'w, 'a> {
    fn new(variables: &Variables, paths: &'w [PathExpression<'a>]) -> Self {
        let mut touching = vec![Vec::new(); variables.len()];
        let mut mentions = vec![0; variables.len()];
        for (position, path) in paths.iter().enumerate() {
            for id in path.variables().into_iter().flatten() {
                mentions[id] += 1;
                // `folder = os.path.dirname(folder)` touches it twice.
                if touching[id].last() != Some(&position) {
                    touching[id].push(position);
                }
            }
        }
        // A read or a write that has no expression would be left behind.
        let is_whole = |id: VariableId| mentions[id] == variables[id].mentions();
        Self { paths, touching, becomes_path: (0..variables.len()).map(is_whole).collect() }
    }

    /// Leaves as text each variable that gains nothing by being a `Path`.
    fn drop_the_unprofitable(&mut self) {
        for _ in 0..MOST_PASSES {
            let mut has_changed = false;
            // Later variables are built from earlier ones, and their choice bears on those.
            for id in (0..self.touching.len()).rev() {
                if !self.becomes_path[id] {
                    continue;
                }
                let as_path = self.score_around(id);
                self.becomes_path[id] = false;
                self.becomes_path[id] = as_path > self.score_around(id);
                has_changed |= !self.becomes_path[id];
            }
            if !has_changed {
                return;
            }
        }
    }

    fn score_around(&self, id: VariableId) -> isize {
        let score_of = |&position: &usize| {
            let path = &self.paths[position];
            let score = Plan::new(path, &self.becomes_path).tally.score();
            // An expression that is linked to no `Path` variable can be left as it is.
            if self.links(path).next().is_some() { score } else { score.max(0) }
        };
        self.touching[id].iter().map(score_of).sum()
    }

    /// The `Path` variables that an expression reads or writes.
    fn links(&self, path: &PathExpression) -> impl Iterator<Item = VariableId> {
        path.variables().into_iter().flatten().filter(|&id| self.becomes_path[id])
    }

    fn webs(&self) -> Vec<Web<'w, 'a>> {
        let mut is_placed = vec![false; self.paths.len()];
        let mut is_followed = vec![false; self.touching.len()];
        let mut webs = Vec::new();
        for seed in 0..self.paths.len() {
            let (mut positions, mut variables, mut pending) = (Vec::new(), Vec::new(), vec![seed]);
            while let Some(position) = pending.pop() {
                if std::mem::replace(&mut is_placed[position], true) {
                    continue;
                }
                positions.push(position);
                for id in self.links(&self.paths[position]) {
                    if !std::mem::replace(&mut is_followed[id], true) {
                        variables.push(id);
                        pending.extend(&self.touching[id]);
                    }
                }
            }
            positions.sort_unstable();
            variables.sort_unstable();
            let paths = positions.into_iter().map(|position| &self.paths[position]);
            let paths = paths.map(|path| (path, Plan::new(path, &self.becomes_path)));
            webs.push(Web { paths: paths.collect(), variables });
        }
        webs
    }
}
