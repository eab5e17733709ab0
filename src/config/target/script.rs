//! What a single file says about its Python: in a `#!` line, a PEP 723 header or a notebook's kernel.

use memchr::memmem;
use serde_json::Value;
use toml::de::DeTable;

use super::{Declaration, Floor, requirement};
use crate::syntax::{Source, TokenKind, Version, tokens};
use crate::text::without_bom;

const HEADER_START: &str = "# /// script";

pub fn declared_in_file(bytes: &[u8], is_notebook: bool) -> Option<Declaration> {
    let bytes = without_bom(bytes);
    let declare = |floor: Option<Floor>, origin: &str| {
        Some(Declaration { floor: floor?, origin: origin.to_owned() })
    };
    if is_notebook {
        return declare(kernel(bytes), "the notebook's kernel");
    }
    let from_header = declare(script_header(bytes), "requires-python in the script's header");
    let from_shebang = declare(shebang(bytes), "the #! line");
    Declaration::oldest(from_header.into_iter().chain(from_shebang))
}

/// Whether the file has a statement such as `print x` or `exec "code"`, which Python 3 rejects.
pub fn has_python_2_statement(source: &Source) -> bool {
    let is_statement_with = |keyword: &str, id| {
        let span = source[id].span();
        let Some(rest) = source.text()[span].strip_prefix(keyword) else {
            return false;
        };
        if rest.starts_with('(') {
            return false;
        }
        match tokens(source.text(), span).as_deref() {
            Ok([first, second, ..]) if first.text == keyword => {
                second.is_name() || matches!(second.kind, TokenKind::String | TokenKind::Number)
            }
            _ => false,
        }
    };
    source.all().any(|id| match source.text().as_bytes()[source[id].span().start..] {
        [b'p', b'r', ..] => is_statement_with("print", id),
        [b'e', b'x', b'e', ..] => is_statement_with("exec", id),
        _ => false,
    })
}

/// `#!/usr/bin/env python2` or `#!/usr/bin/python3.7`. A bare `python` or `python3` says nothing.
fn shebang(bytes: &[u8]) -> Option<Floor> {
    let line = bytes.strip_prefix(b"#!")?.split(|&byte| byte == b'\n' || byte == b'\r').next()?;
    let line = String::from_utf8_lossy(line);
    let mut programs = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
    programs.find_map(interpreter)
}

fn interpreter(name: &str) -> Option<Floor> {
    let mut families = ["python", "pypy", "jython", "ipython"].iter();
    release(families.find_map(|family| name.strip_prefix(family))?)
}

/// Reads `2`, `2.7.18`, `3.9.1` or `3.13t`.
fn release(text: &str) -> Option<Floor> {
    if text.starts_with('2') {
        return Some(Floor::OnlyPython2);
    }
    let minor = text.strip_prefix("3.")?.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(Floor::at(Version(minor.parse().ok()?)))
}

/// The `requires-python` of a PEP 723 block.
fn script_header(bytes: &[u8]) -> Option<Floor> {
    let is_whole_line = |&at: &usize| {
        let next = bytes.get(at + HEADER_START.len());
        (at == 0 || bytes[at - 1] == b'\n') && next.is_some_and(u8::is_ascii_whitespace)
    };
    let start = memmem::find_iter(bytes, HEADER_START).find(is_whole_line)?;
    let text = String::from_utf8_lossy(&bytes[start..]);
    let comments: Vec<_> = text.lines().skip(1).map_while(|line| line.strip_prefix('#')).collect();
    let end = comments.iter().rposition(|line| line.trim() == "///").unwrap_or(comments.len());
    let content = comments[..end].join("\n");
    let Ok(table) = DeTable::parse(&content) else {
        return content.contains("requires-python").then_some(Floor::Unknown);
    };
    let requirement = table.get_ref().get("requires-python")?.get_ref().as_str();
    Some(requirement.map_or(Floor::Unknown, requirement::floor))
}

/// The Python that a notebook last ran on.
fn kernel(json: &[u8]) -> Option<Floor> {
    let from_language = || {
        let language = last_value_of(json, "language_info")?;
        if !language["name"].as_str().is_none_or(|name| name.eq_ignore_ascii_case("python")) {
            return None;
        }
        release(language["version"].as_str()?)
    };
    let from_name = || interpreter(last_value_of(json, "kernelspec")?["name"].as_str()?);
    from_language().or_else(from_name)
}

/// Finds a key without parsing the outputs, which can be huge. Inside a JSON string its closing
/// quote would follow a backslash, so the text of a cell cannot match.
fn last_value_of(json: &[u8], key: &str) -> Option<Value> {
    let quoted = format!("\"{key}\"");
    let mut places = memmem::rfind_iter(json, &quoted);
    places.find_map(|at| {
        let value = json[at + quoted.len()..].trim_ascii_start().strip_prefix(b":")?;
        serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
    })
}
