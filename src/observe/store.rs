//! The evidence file: what runs have seen, for each text that a file is known to have had.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::FilePlan;
use crate::evidence::{Place, Seen, Watch};
use crate::files::{StoredNames, check_can_update, describe, read_named};
use crate::text::without_bom;

const FORMAT_VERSION: u64 = 1;

/// Identifies a text. It is FNV-1a, spelt out because a stored hash must never change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Digest(String);

impl Digest {
    fn of(text: &str) -> Self {
        let mut hash: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
        for byte in text.bytes() {
            hash = (hash ^ u128::from(byte)).wrapping_mul((1 << 88) + 0x13b);
        }
        Self(format!("{hash:032x}"))
    }
}

/// Identifies a text whatever its line ends, which git may change and Python does not mind.
#[derive(Clone)]
pub struct Digests {
    /// The one that we store.
    with_lf: Digest,
    /// Older evidence has the digest of a text as it was on disk.
    as_is: Digest,
    with_crlf: Digest,
}

impl Digests {
    pub fn of(text: &str) -> Self {
        let with_lf = text.replace("\r\n", "\n");
        Self {
            with_lf: Digest::of(&with_lf),
            as_is: Digest::of(text),
            with_crlf: Digest::of(&with_lf.replace('\n', "\r\n")),
        }
    }

    fn find_in<'t>(&self, texts: &'t Texts) -> Option<&'t Vec<Watch>> {
        let digests = [&self.as_is, &self.with_lf, &self.with_crlf];
        digests.into_iter().find_map(|digest| texts.get(digest))
    }
}

/// The text of a file that was observed, and what our fixes have made or would make of it.
type Texts = BTreeMap<Digest, Vec<Watch>>;

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct Content {
    evidence: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// From the root of the project, so that the file can move to another checkout.
    path: String,
    text: Digest,
    watches: Vec<Watch>,
}

pub struct Evidence {
    names: StoredNames,
    files: BTreeMap<String, Texts>,
    /// What to store for each key of `files`.
    stored_names: BTreeMap<String, String>,
}

impl Evidence {
    pub fn empty(root: &Path) -> Self {
        Self {
            names: StoredNames::new(root),
            files: BTreeMap::new(),
            stored_names: BTreeMap::new(),
        }
    }

    pub fn load(path: &Path, root: &Path) -> Result<Self, String> {
        let bytes = read_named(path).map_err(|error| {
            format!("cannot read the evidence: {}; --observe creates it", describe(&error))
        })?;
        Self::parse(&bytes, root)
    }

    pub fn parse(bytes: &[u8], root: &Path) -> Result<Self, String> {
        let bytes = without_bom(bytes);
        let damaged = |cause: &dyn Display| {
            format!(
                "the evidence is damaged, or this is some other file ({cause}); \
                 delete it or name another, and run --observe again"
            )
        };
        let header: Header = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        if header.version > FORMAT_VERSION {
            return Err(format!(
                "the evidence has format version {}, newer than this pathfix reads \
                 ({FORMAT_VERSION}); upgrade pathfix",
                header.version
            ));
        }
        if header.version < FORMAT_VERSION {
            return Err(damaged(&"there is no format version 0"));
        }
        let content: Content = serde_json::from_slice(bytes).map_err(|error| damaged(&error))?;
        let mut evidence = Self::empty(root);
        for entry in content.evidence {
            let key = evidence.names.current(&entry.path);
            evidence.stored_names.insert(key.clone(), entry.path);
            let texts = evidence.files.entry(key).or_default();
            // Two stored names may mean one file.
            let watches = match texts.remove(&entry.text) {
                Some(other) => merged(entry.watches, other),
                None => entry.watches,
            };
            texts.insert(entry.text, watches);
        }
        Ok(evidence)
    }

    /// Whether `path` is an evidence file or could become one, and can be written.
    pub fn check_can_add_to(path: &Path) -> Result<(), String> {
        if !path.parent().is_some_and(Path::is_dir) {
            return Err("cannot write the evidence: its folder does not exist".to_owned());
        }
        check_can_update(path)
            .map_err(|error| format!("cannot write the evidence: {}", describe(&error)))?;
        if path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            Self::load(path, path)?;
        }
        Ok(())
    }

    pub fn about(&self, file: &Path, text: &str) -> Seen {
        let texts = self.files.get(&self.names.name_of(file));
        match texts.and_then(|texts| Digests::of(text).find_in(texts)) {
            Some(watches) => Seen::new(text, watches.iter().cloned()),
            None => Seen::default(),
        }
    }

    /// Whether the file has changed since a run saw it, other than by our fixes.
    pub fn is_stale(&self, file: &Path, text: &str) -> bool {
        let texts = self.files.get(&self.names.name_of(file));
        texts.is_some_and(|texts| Digests::of(text).find_in(texts).is_none())
    }

    /// Adds what a new run saw in a file. Its other texts go, since they lack that.
    pub fn merge(&mut self, file: &FilePlan, watches: Vec<Watch>) {
        let key = self.names.name_of(&file.path);
        self.stored_names.insert(key.clone(), self.names.portable_name_of(&file.path));
        let texts = self.files.remove(&key).unwrap_or_default();
        let earlier = file.digests.find_in(&texts).cloned();
        let watches = merged(watches, earlier.unwrap_or_default());
        if !watches.is_empty() {
            self.files.insert(key, [(file.digests.with_lf.clone(), watches)].into());
        }
    }

    /// Records what is known of a text that our fixes make.
    pub fn add_text(&mut self, file: &Path, text: FixedText) {
        let texts = self.files.entry(self.names.name_of(file)).or_default();
        if text.digests.find_in(texts).is_none() {
            texts.insert(text.digests.with_lf, text.watches);
        }
    }

    /// It has one text on each line.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut lines = Vec::new();
        for (key, texts) in &self.files {
            let file = self.stored_names.get(key).unwrap_or(key);
            for (text, watches) in texts {
                let entry =
                    Entry { path: file.clone(), text: text.clone(), watches: watches.clone() };
                lines.push(format!("\n    {}", serde_json::to_string(&entry)?));
            }
        }
        let content = format!(
            "{{\n  \"version\": {FORMAT_VERSION},\n  \"evidence\": [{}\n  ]\n}}\n",
            lines.join(",")
        );
        Ok(content.into_bytes())
    }
}

fn merged(new: Vec<Watch>, earlier: Vec<Watch>) -> Vec<Watch> {
    let mut by_place: BTreeMap<Place, Watch> =
        new.into_iter().map(|watch| (watch.at, watch)).collect();
    for old in earlier {
        let watch = by_place.entry(old.at).or_insert_with(|| old.clone());
        old.saw.iter().for_each(|observation| watch.add(observation));
    }
    by_place.into_values().collect()
}

/// The evidence about a text that our fixes make of an observed one.
#[derive(Clone)]
pub struct FixedText {
    digests: Digests,
    watches: Vec<Watch>,
}

impl FixedText {
    pub fn new(text: &str, seen: &Seen) -> Self {
        Self { digests: Digests::of(text), watches: seen.watches().cloned().collect() }
    }
}
