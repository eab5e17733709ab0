//! Matches a path against a long list of globs, and compiles only those that could match.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use globset::{Glob, GlobSet};
use rustc_hash::FxHashMap;

/// One pass over a path finds the globs whose rarest literal part it holds. A `GlobSet` alone tries
/// each glob such as `libs/a/**/*.py` in turn, and takes kilobytes to compile it.
pub(super) struct GlobList {
    /// With the compiled form of each.
    globs: Vec<(Glob, OnceLock<GlobSet>)>,
    /// It has a pattern for each glob. That of a glob such as `*` is empty, and found in any path.
    prefilter: Option<AhoCorasick>,
}

impl GlobList {
    pub fn new(globs: Vec<Glob>) -> Self {
        let parts: Vec<_> = globs.iter().map(|glob| literal_parts(glob.glob())).collect();
        let mut counts = FxHashMap::<&str, usize>::default();
        for &part in parts.iter().flatten() {
            *counts.entry(part).or_default() += 1;
        }
        let rarest = parts.iter().map(|own| {
            let rarest = own.iter().min_by_key(|part| (counts[*part], Reverse(part.len())));
            rarest.copied().unwrap_or_default()
        });
        let prefilter =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(rarest).ok();
        Self { globs: globs.into_iter().map(|glob| (glob, OnceLock::new())).collect(), prefilter }
    }

    /// The indices of the globs that match, in order.
    pub fn matches(&self, path: &Path) -> Vec<usize> {
        let mut indices: Vec<_> = match &self.prefilter {
            Some(prefilter) => {
                let found = prefilter.find_overlapping_iter(path.as_os_str().as_encoded_bytes());
                found.map(|part| part.pattern().as_usize()).collect()
            }
            None => (0..self.globs.len()).collect(),
        };
        indices.sort_unstable();
        indices.dedup();
        indices.retain(|&index| {
            let (glob, compiled) = &self.globs[index];
            // The glob has been parsed, so only one of megabytes could fail here.
            compiled.get_or_init(|| GlobSet::new([glob]).unwrap_or_default()).is_match(path)
        });
        indices
    }
}

/// Some pieces of text that every matching path holds. None is taken from braces or brackets on.
fn literal_parts(glob: &str) -> Vec<&str> {
    let plain = &glob[..glob.find(['[', '{', '\\']).unwrap_or(glob.len())];
    plain.split(['/', '*', '?']).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_one_set_of_all_the_globs_would() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut path_of = |parts: &[&str]| {
            let start = random.choice(["", "", "/", "./"]).unwrap();
            let parts: Vec<_> =
                (0..random.usize(1..5)).map(|_| *random.choice(parts).unwrap()).collect();
            start.to_owned() + &parts.join("/")
        };
        let wild = ["a", "b", "a.py", "*", "**", "*.py", "a*", "{a,b}", "[ab]", "?"];
        let globs: Vec<_> = (0..300).map(|_| Glob::new(&path_of(&wild)).unwrap()).collect();
        let (list, set) = (GlobList::new(globs.clone()), GlobSet::new(&globs).unwrap());
        for _ in 0..2000 {
            let path = path_of(&["a", "b", "ab", "a.py"]);
            assert_eq!(list.matches(Path::new(&path)), set.matches(&path), "{path}");
        }
    }
}
