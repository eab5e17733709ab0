//! The names of files on Windows.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf, Prefix};

pub fn os_string(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// An absolute path without its `.` and `..` parts, and with one spelling for its drive.
pub fn full_path(path: &Path) -> PathBuf {
    let path = with_plain_drive(path);
    with_plain_drive(&std::path::absolute(&path).unwrap_or(path))
}

/// Turns `\\?\c:\a` into `C:\a`. `dunce` would keep the prefix of a long path or a share, and a
/// deep folder would then not lie in its own project. Rust adds it again where Windows needs it.
fn with_plain_drive(path: &Path) -> PathBuf {
    let mut parts = path.components();
    let Some(Component::Prefix(prefix)) = parts.next() else {
        return path.to_owned();
    };
    let drive = match prefix.kind() {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
            format!("{}:", char::from(letter).to_ascii_uppercase())
        }
        Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
            format!(r"\\{}\{}", server.display(), share.display())
        }
        Prefix::Verbatim(_) | Prefix::DeviceNS(_) => return path.to_owned(),
    };
    let mut plain = PathBuf::from(drive);
    plain.extend(parts);
    plain
}

/// The path of a `file:` URI, from its parts. The path has a slash before its drive: `/c:/a.py`.
pub fn path_of_uri(host: &str, path: &[u8]) -> Option<PathBuf> {
    let path = str::from_utf8(path).ok()?;
    Some(match host {
        "" | "localhost" if path.get(2..3) == Some(":") => path.get(1..)?.into(),
        "" | "localhost" => path.into(),
        server => format!("//{server}{path}").into(),
    })
}

/// What `sh` would make of a path with `*` or `?`, which no name on Windows can hold. `wild` would
/// expand the patterns of `--exclude` too, since PowerShell and pre-commit pass those unquoted.
pub fn expand_wildcards(argument: PathBuf) -> Vec<PathBuf> {
    let path = with_plain_drive(&argument);
    let Some(text) = path.to_str().filter(|text| text.contains(['*', '?'])) else {
        return vec![argument];
    };
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    // A name can hold brackets, as `[id].py` does.
    let matches = glob::glob_with(&text.replace('[', "[[]"), options).into_iter().flatten();
    // A folder that cannot be listed is passed on, to be reported.
    let paths: Vec<_> = matches.map(|it| it.unwrap_or_else(|error| error.path().into())).collect();
    if paths.is_empty() { vec![argument] } else { paths }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_drive_gives_the_same_path() {
        let long = "a".repeat(250);
        for (spelt, plain) in [
            (r"c:/work/./src/../a.py.", r"C:\work\a.py"),
            (r"\\?\C:\work\", r"C:\work"),
            (r"\\?\UNC\server\share\a.py", r"\\server\share\a.py"),
            ("//server/share/a.py", r"\\server\share\a.py"),
            (&format!(r"\\?\C:\{long}\{long}"), &format!(r"C:\{long}\{long}")),
        ] {
            assert_eq!(full_path(Path::new(spelt)).as_os_str(), plain);
        }
    }
}
