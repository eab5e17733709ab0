//! Looks up one value in a file such as setup.cfg, as Python's configparser reads them.

/// The value, with its continuation lines and without comments. In keys, `-` and `_` are alike.
pub(super) fn value(text: &str, section: &str, key: &str) -> Option<String> {
    let mut lines = text.lines().map(without_comment).filter(|line| !line.trim().is_empty());
    let header = format!("[{section}]");
    lines.find(|line| line.trim() == header)?;
    let mut lines = lines.peekable();
    while let Some(line) = lines.next() {
        if line.trim_start().starts_with('[') {
            return None;
        }
        let mut entry = line.to_owned();
        while let Some(more) = lines.next_if(|next| indentation(next) > indentation(line)) {
            entry.push_str(more);
        }
        if let Some((name, value)) = entry.split_once(['=', ':'])
            && name.trim().replace('-', "_").eq_ignore_ascii_case(key)
        {
            return Some(value.trim().to_owned());
        }
    }
    None
}

pub(super) fn sections(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| without_comment(line).trim().strip_prefix('[')?.strip_suffix(']'))
}

pub(super) fn has_section(text: &str, section: &str) -> bool {
    sections(text).any(|name| name == section)
}

/// The words of a value that is a list.
pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty())
}

fn without_comment(line: &str) -> &str {
    line.split(['#', ';']).next().unwrap_or(line)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
