//! A unified diff that `git apply` accepts. It works on bytes, because `similar`'s own printer
//! damages text that is not UTF-8.

use std::path::{Component, Path};
use std::time::{Duration, Instant};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::human::{BOLD, CYAN, GREEN, RED};
use super::{Palette, printable};

const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, only longer than it might be.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn patch(path: &Path, old: &[u8], new: &[u8], palette: Palette) -> Vec<u8> {
    let mut out = Vec::new();
    let mut put = |style: anstyle::Style, sign: &str, line: &[u8]| {
        let content = line.strip_suffix(b"\n").unwrap_or(line);
        if palette.is_terminal {
            let text = String::from_utf8_lossy(content);
            out.extend(
                palette
                    .paint(style, format!("{sign}{}", printable(text.trim_end_matches('\r'))))
                    .bytes(),
            );
        } else {
            out.extend([sign.as_bytes(), content].concat());
        }
        out.extend(if line.ends_with(b"\n") {
            &b"\n"[..]
        } else {
            b"\n\\ No newline at end of file\n"
        });
    };
    // With a `diff --git` line, git would silently skip the patch when run in a subfolder.
    put(BOLD, "--- ", &header_name("a", path));
    put(BOLD, "+++ ", &header_name("b", path));
    let [old, new] =
        [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let operations =
        capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
    for hunk in group_diff_ops(operations, CONTEXT_LINES) {
        put(CYAN, "", format!("{}\n", UnifiedHunkHeader::new(&hunk)).as_bytes());
        for (tag, removed, added) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                old[removed].iter().for_each(|line| put(anstyle::Style::new(), " ", line));
            } else {
                old[removed].iter().for_each(|line| put(RED, "-", line));
                new[added].iter().for_each(|line| put(GREEN, "+", line));
            }
        }
    }
    out
}

/// The name as git writes it: quoted if it has unusual bytes, and ended by a tab if it has a space.
fn header_name(side: &str, path: &Path) -> Vec<u8> {
    let mut name = side.as_bytes().to_vec();
    for part in
        path.components().filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir))
    {
        name.extend([b"/", part.as_os_str().as_encoded_bytes()].concat());
    }
    let is_plain = |byte: &u8| (b' '..0x7f).contains(byte) && !b"\"\\".contains(byte);
    if name.iter().all(is_plain) {
        name.extend(name.contains(&b' ').then_some(b'\t'));
    } else {
        let quoted: String = name
            .iter()
            .map(|byte| {
                if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") }
            })
            .collect();
        name = format!("\"{quoted}\"").into_bytes();
    }
    name.push(b'\n');
    name
}
