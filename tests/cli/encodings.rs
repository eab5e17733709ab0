//! Ordinary files get the same fix as a clean one, and every other byte stays.

use std::path::Path;

use crate::support::{Project, SAFE, SAFE_FIXED, finish, python};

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

/// Writes `NAME.py` with every byte that CPython decodes in a string, and `NAME.txt` with its text.
const WRITE_EVERY_BYTE: &str = r#"
import sys
for name in sys.argv[1:]:
    valid = [byte for byte in range(128, 256) if bytes([byte]).decode(name, "ignore")]
    with open(name + ".py", "wb") as out:
        out.write(b'# coding: %s\nold("%s")\n' % (name.encode(), bytes(valid)))
    with open(name + ".txt", "wb") as out:
        out.write(bytes(valid).decode(name).encode())
"#;

#[test]
fn single_byte_encodings_give_the_characters_that_cpython_gives() {
    let Some(python) = python(8) else { return };
    let names = "latin5 iso-8859-11 tis-620 iso8859_16 windows-1255 cp874 cp437 cp850 ibm852 cp857 \
        cp864 cp869 cp1125 koi8-r koi8-u koi8-t mac-roman maciceland ptcp154";
    let names: Vec<_> = names.split(' ').collect();
    let rule = "[[rules]]\nname = 'own'\npattern = 'old($A)'\nreplace = '$A'\n";
    let project = Project::with(&[("pathfix.toml", rule)]);
    finish(project.program(python).args(["-c", WRITE_EVERY_BYTE]).args(&names), b"").exits(0);
    for name in names {
        let findings = project.run(&format!("--output-format json {name}.py")).exits(1).json();
        let expected = format!("\"{}\"", project.read(&format!("{name}.txt")));
        assert_eq!(findings[0]["replacement"], expected, "{name}");
    }
}

#[test]
fn new_text_is_written_in_the_files_encoding() {
    let rule = "[[rules]]\nname = 'own'\npattern = 'old()'\nreplace = '\"café\"'\nsafe = true\n";
    let project = Project::with(&[("pathfix.toml", rule)]);
    project.write("dos.py", "# coding: cp850\nold()\n");
    project.write("russian.py", "# coding: koi8-r\nold()\n");
    project.run("--fix").exits(2).says("russian.py: the fixed text has a character that");
    assert_eq!(project.bytes("dos.py"), b"# coding: cp850\n\"caf\x82\"\n");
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
        (b"# coding: cp1252\n# \x81\n", "2:3: byte 0x81 is not valid cp1252"),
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
