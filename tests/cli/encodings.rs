//! Ordinary files get the same fix as a clean one, and every other byte stays.

use std::path::Path;

use crate::support::{Project, SAFE, SAFE_FIXED};

/// Checks both `--fix` and `--diff | git apply`.
#[track_caller]
fn check(name: &Path, before: &[u8], after: &[u8]) {
    let project = Project::new();
    project.write(name, before);
    project.git_apply(&project.run("--diff").exits(1).bytes);
    assert_eq!(project.bytes(name).escape_ascii().to_string(), after.escape_ascii().to_string());
    project.write(name, before);
    project.run("--fix").exits(0);
    assert_eq!(project.bytes(name), after);
}

#[track_caller]
fn check_around(head: &[u8], tail: &[u8]) {
    let with = |site: &str| [head, site.trim_end().as_bytes(), tail].concat();
    check(Path::new("a.py"), &with(SAFE), &with(SAFE_FIXED));
}

#[test]
fn line_ends_marks_and_whitespace() {
    check_around(b"a = 1\r\n", b"\r\nb = 2\n");
    check_around(b"\xef\xbb\xbf", b"\n");
    check_around(b"", b"");
    check_around(b"\x0c\nif a:\n\t", b"\n\x0c\n");
    check_around("größe = '値\u{2028}'; ".as_bytes(), "  # ß\n".as_bytes());
}

#[test]
fn new_lines_follow_their_neighbours() {
    let before =
        b"import os\r\nimport sys\r\n\nx = os.path.dirname(os.path.dirname(__file__)), os, sys\n";
    check(Path::new("a.py"), before, b"import os\r\nimport sys\r\nfrom pathlib import Path\r\n\nx = str(Path(__file__).parents[1]), os, sys\n");
}

#[test]
fn declared_encodings() {
    check_around(b"# coding: latin-1\ncaf\xe9 = '\x80\xff'\n", b"\n");
    check_around(b"#!/usr/bin/env python\n# -*- coding: cp1252 -*-\n", b"  # \x80\x93\n");
    check_around(b"# vim: set fileencoding=windows-1251 :\n", b"  # \xcf\xf0\n");
    check_around(b"# coding=cp437\n", b"  # \xb0\xe1\n");
    check_around(b"# coding: euc_kr\n", b"  # \xc7\xd1\n");
    check_around(b"# coding: gbk\n", b"  # \xd6\xd0\n");
    // The second byte of each of these characters is a backslash or a brace in ASCII.
    let with = |site: &[u8]| [b"# coding: shift_jis\n", site].concat();
    check(
        Path::new("a.py"),
        &with(b"x = \"%r\x83\x7b\x95\x5c\" % (y,)\n"),
        &with(b"x = f\"{y!r}\x83\x7b\x95\x5c\"\n"),
    );
}

#[cfg(target_os = "linux")]
#[test]
fn unusual_file_names() {
    use std::os::unix::ffi::OsStrExt;
    for name in [&b"with space.py"[..], b"caf\xe9.py", b"tab\t\"quote\\.py", "値.py".as_bytes()] {
        check(Path::new(std::ffi::OsStr::from_bytes(name)), SAFE.as_bytes(), SAFE_FIXED.as_bytes());
    }
}

#[test]
fn a_broken_file_is_named_and_left_alone_and_the_others_are_fixed() {
    let broken: [(&[u8], &str); 14] = [
        (b"a = (1,\n", "1:5: this `(` is never closed"),
        (b"a = [1)\n", "1:5: this `[` is never closed"),
        (b"a = 'text\n", "1:5: this string is never closed"),
        (b"a = '''text\n", "1:5: this string is never closed"),
        (b"<<<<<<< HEAD\n", "1:1: an unresolved merge conflict marker"),
        (b"a = 1\n# caf\xe9\n", "2:6: byte 0xe9 is not valid utf-8"),
        (b"# coding: cp1252\n# \x81\n", "2:3: these bytes are not valid cp1252"),
        (b"# coding: cp932\n# \xed\x40\n", "2:3: this cp932 character would not be written back"),
        (b"# coding: klingon\n", "1:11: unknown or unsupported encoding `klingon`"),
        (b"a = '\0'\n", "1:6: the file contains a NUL byte"),
        (b"# c\ra = 1\n", "1:4: a carriage return (CR) without a line feed"),
        (b"if a\n    b\n", "1:5: expected `:`"),
        (b"a = 1\n  b = 2\n", "2:3: unexpected indentation"),
        (b"print '%s' % a\n", "1:7: cannot parse this statement"),
    ];
    for (start, message) in broken {
        let content = [start, SAFE.as_bytes()].concat();
        let project = Project::with(&[("good.py", SAFE)]);
        project.write("bad.py", &content);
        project.run("--fix").exits(2).says(&format!("bad.py:{message}"));
        assert_eq!(
            (project.bytes("bad.py"), project.read("good.py").as_str()),
            (content, SAFE_FIXED)
        );
    }
}
