//! What an editor's names for documents stand for.

use std::path::PathBuf;

use lsp_types::Uri;
use percent_encoding::percent_decode_str;

use crate::system;

/// `None` unless it names a file or a folder.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file:")?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(with_host) => with_host.split_at(with_host.find('/')?),
        None => ("", rest),
    };
    system::path_of_uri(host, &Vec::from_iter(percent_decode_str(path)))
}

/// Whether it is a new buffer that has no name yet. Neovim calls one `file://`.
pub fn is_untitled(uri: &Uri) -> bool {
    uri.0.starts_with("untitled:") || uri.0 == "file://"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_gives_the_path_that_the_system_knows() {
        let on_unix = [
            ("file:///work/a%20b/%C3%A9%25.py", Some("/work/a b/é%.py")),
            ("file://localhost/work/[id].py", Some("/work/[id].py")),
            ("file:/work/a.py", Some("/work/a.py")),
            ("file://elsewhere/work/a.py", None),
        ];
        let on_windows = [
            ("file:///c%3A/a%20b/%C3%A9.py", Some(r"C:\a b\é.py")),
            ("file:///C:/work/a.py", Some(r"C:\work\a.py")),
            ("file:/C:/work/a.py", Some(r"C:\work\a.py")),
            ("file://server/share/a.py", Some(r"\\server\share\a.py")),
        ];
        let others = [("file://", None), ("git:/work/a.py?HEAD", None)];
        let own = if cfg!(windows) { on_windows } else { on_unix };
        for (uri, path) in own.into_iter().chain(others) {
            assert_eq!(path_of(&uri.into()), path.map(PathBuf::from), "{uri}");
        }
    }
}
