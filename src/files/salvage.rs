//! Recovers the entries of a baseline that a merge conflict or an accident has damaged.

use std::collections::BTreeMap;

use super::baseline::Entry;

/// How every baseline of ours starts, without its white space.
const OPENING: &str = r#"{"version":1,"findings":["#;

pub(super) struct Salvage {
    pub entries: Vec<Entry>,
    /// Some entry is there but cannot be read.
    pub has_losses: bool,
}

/// `None` if the text was never a baseline of ours.
pub(super) fn salvage(text: &str) -> Option<Salvage> {
    let sides = sides_of_conflicts(text);
    if !sides.iter().any(|side| starts_like_ours(side)) {
        return None;
    }
    // Copies of an entry stand for copies of a site, so each is kept as often as either side has it.
    let mut copies = BTreeMap::<Entry, usize>::new();
    let mut has_losses = false;
    for side in &sides {
        let mut entries = entries_in(side);
        has_losses |=
            ["\"path\"", "\"fingerprint\""].iter().any(|key| count_key(side, key) > entries.len());
        entries.sort();
        for same in entries.chunk_by(Entry::eq) {
            let most = copies.entry(same[0].clone()).or_default();
            *most = same.len().max(*most);
        }
    }
    let entries = copies.into_iter().flat_map(|(entry, count)| vec![entry; count]).collect();
    Some(Salvage { entries, has_losses })
}

/// The text as each side of a merge had it.
fn sides_of_conflicts(text: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    let mut belongs = [true, true];
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => belongs = [true, false],
            // The common ancestor, in git's diff3 style.
            Some("|||||||") => belongs = [false, false],
            Some("=======") => belongs = [false, true],
            Some(">>>>>>>") => belongs = [true, true],
            _ => {
                for (side, belongs) in sides.iter_mut().zip(belongs) {
                    if belongs {
                        side.push_str(line);
                    }
                }
            }
        }
    }
    sides
}

fn starts_like_ours(text: &str) -> bool {
    let compact: String = text.chars().filter(|c| !c.is_whitespace()).take(64).collect();
    let Some(rest) = compact.strip_prefix(OPENING) else {
        return false;
    };
    // The file may be cut off anywhere.
    ["null", "{\"path\":"].iter().any(|next| rest.starts_with(next) || next.starts_with(rest))
}

fn entries_in(text: &str) -> Vec<Entry> {
    let entry_at = |(start, _)| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Entry>();
        values.next()?.ok()
    };
    text.match_indices('{').filter_map(entry_at).collect()
}

/// A scope may be called `path`, but only a key is followed by a colon.
fn count_key(text: &str, key: &str) -> usize {
    text.split(key).skip(1).filter(|rest| rest.trim_start().starts_with(':')).count()
}
