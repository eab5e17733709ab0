//! Reads what the shim logged. Each process has its own files, with lines of fields between tabs:
//!
//! ```text
//! loaded  FILE
//! saw     WATCH  TYPE  +HELD -FAILED ...  CALLER
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use crate::evidence::Sighting;
use crate::files::{absolute, path_text};

#[derive(Default)]
pub struct Log {
    pub has_started: bool,
    pub has_loaded_a_file: bool,
    /// By the number of the watch. They are sorted, so that the order of processes does not matter.
    pub sightings: BTreeMap<usize, BTreeSet<Sighting>>,
}

impl Log {
    pub fn read(folder: &Path, root: &Path) -> io::Result<Self> {
        let mut log = Self { has_started: folder.join("started").exists(), ..Self::default() };
        for entry in folder.join("log").read_dir()? {
            let bytes = std::fs::read(entry?.path())?;
            let text = String::from_utf8_lossy(&bytes);
            // The unused end of the file is zeros, and no line.
            for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
                log.add(line, root);
            }
        }
        Ok(log)
    }

    fn add(&mut self, line: &str, root: &Path) {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["loaded", _] => self.has_loaded_a_file = true,
            ["saw", watch, type_name, answers, caller] => {
                let Ok(watch) = watch.parse() else {
                    return;
                };
                let marked = |sign: char| {
                    let names = answers.split(' ').filter_map(|answer| answer.strip_prefix(sign));
                    names.map(str::to_owned).collect()
                };
                self.sightings.entry(watch).or_default().insert(Sighting {
                    type_name: type_name.to_owned(),
                    held: marked('+'),
                    failed: marked('-'),
                    caller: (!caller.is_empty()).then(|| from_root(caller, root)),
                });
            }
            _ => {}
        }
    }
}

fn from_root(caller: &str, root: &Path) -> String {
    let path = absolute(root, Path::new(caller));
    path_text(path.strip_prefix(root).unwrap_or(&path))
}
