//! Reads what the shim has left in its folder.
//!
//! The *log* has files of each process's own, with lines of fields between tabs:
//!
//! ```text
//! WATCH  TYPE  +HELD -FAILED ...  CALLER
//! ```
//!
//! The *board* is one file that all processes map. It is written in full before they start, so that
//! one which cannot log can still say so there. It holds, in this order:
//!
//! - hashes of logged lines, by which no process repeats another, and a lost page shows;
//! - a byte that says that the probes have started, and one that they have loaded a file;
//! - for each number of the plan, a byte with the reason why a value may have passed unseen.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::evidence::Observation;
use crate::files::describe;
use crate::system::{self, Locator, path_text};

const HASH_BYTES: usize = 8 << 15;
const HASH_MODULUS: u128 = 0xD1B5_4A32_D192_ED03;
const STARTED: usize = HASH_BYTES;
const LOADED: usize = STARTED + 1;
const FIRST_FILE: usize = STARTED + 2;
/// A process that goes unwatched empties this file, or writes `other` if it is the wrong Python.
const STATUS_FILE: &str = "all-watched";
const ALL_WATCHED: &[u8] = b"yes";

pub struct Log {
    board: Vec<u8>,
    /// By the number of the watch. They are sorted, so that the order of processes does not matter.
    pub observations: BTreeMap<usize, BTreeSet<Observation>>,
    /// Why any value at all may have passed unseen.
    general_loss: Option<&'static str>,
}

impl Log {
    /// For a plan with so many files and watches.
    pub fn prepare(folder: &Path, numbers: usize) -> io::Result<()> {
        std::fs::create_dir(folder.join("log"))?;
        std::fs::write(folder.join(STATUS_FILE), ALL_WATCHED)?;
        // The command may start a process as another user. All that this lets them do is withhold.
        system::let_anyone_write(&folder.join(STATUS_FILE))?;
        std::fs::write(folder.join("board"), vec![0; FIRST_FILE + numbers])
    }

    /// Whether a process with probes is still running.
    pub fn is_in_use(folder: &Path) -> bool {
        system::is_mapped(&folder.join("board"))
    }

    pub fn read(folder: &Path, root: &Path) -> io::Result<Self> {
        let is_in_use = Self::is_in_use(folder);
        // A line is logged before its hash, so this order suits a process that is still running.
        let board = std::fs::read(folder.join("board"))?;
        if board.len() < FIRST_FILE {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut log = Self { board, observations: BTreeMap::new(), general_loss: None };
        let mut hashes = FxHashSet::from_iter([0]);
        let locator = Locator::default();
        for entry in folder.join("log").read_dir()? {
            let bytes = std::fs::read(entry?.path())?;
            let text = String::from_utf8_lossy(&bytes);
            // The unused end of the file is zeros, and no line.
            for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
                let Some((key, caller)) = line.rsplit_once('\t') else { continue };
                hashes.insert(hash_of(key));
                log.add(key, from_root(caller, root, &locator));
            }
        }
        let (promised, _) = log.board[..HASH_BYTES].as_chunks();
        if !promised.iter().all(|&hash| hashes.contains(&u64::from_be_bytes(hash))) {
            log.general_loss = Some("a part of the probes' log was deleted");
        }
        if is_in_use {
            log.general_loss =
                Some("a Python process was still running after the command had ended");
        }
        match &std::fs::read(folder.join(STATUS_FILE))?[..] {
            ALL_WATCHED => {}
            b"other" => {
                log.general_loss = Some("a Python that is not CPython 3.8 or later ran the code")
            }
            _ => log.general_loss = Some("the probes could not start in one of the processes"),
        }
        Ok(log)
    }

    pub fn has_started(&self) -> bool {
        self.board[STARTED] != 0
    }

    pub fn has_loaded_a_file(&self) -> bool {
        self.board[LOADED] != 0
    }

    /// Why a value may have passed unseen through the file or the watch with this number.
    pub fn loss(&self, number: usize) -> Option<String> {
        Some(match *self.board.get(FIRST_FILE + number).unwrap_or(&u8::MAX) {
            0 => return self.general_loss.map(str::to_owned),
            253 => "a function was pickled with its code, to be run without its probes".to_owned(),
            254 => "an import hook compiled a file without its probes".to_owned(),
            255 => {
                "a probe failed, as one does when the program is out of stack or memory".to_owned()
            }
            error => {
                let error = system::error_from_errno(error.into());
                format!("a process could not log what it saw ({})", describe(&error))
            }
        })
    }

    fn add(&mut self, key: &str, caller: Option<String>) {
        let [watch, type_name, answers] = key.split('\t').collect::<Vec<_>>()[..] else { return };
        let Ok(watch) = watch.parse() else { return };
        let marked = |sign: char| {
            let names = answers.split(' ').filter_map(|answer| answer.strip_prefix(sign));
            names.map(str::to_owned).collect()
        };
        self.observations.entry(watch).or_default().insert(Observation {
            type_name: type_name.to_owned(),
            held: marked('+'),
            failed: marked('-'),
            caller,
        });
    }
}

/// The shim reads the bytes as one number, which is fast in Python. Zero marks an empty slot.
fn hash_of(key: &str) -> u64 {
    let rest = key.bytes().fold(0, |rest, byte| (rest << 8 | u128::from(byte)) % HASH_MODULUS);
    rest as u64 + 1
}

/// `caller` is `PATH:LINE`, or empty.
fn from_root(caller: &str, root: &Path, locator: &Locator) -> Option<String> {
    let (path, line) = caller.rsplit_once(':')?;
    let path = locator.absolute(root, Path::new(path));
    Some(format!("{}:{line}", path_text(path.strip_prefix(root).unwrap_or(&path))))
}
