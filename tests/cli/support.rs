//! A scratch project, and ways to run pathfix and CPython in it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

/// One safe site and its fix, and one unsafe site and its fix.
pub const SAFE: &str = "x = \"%r\" % (y,)\n";
pub const SAFE_FIXED: &str = "x = f\"{y!r}\"\n";
pub const UNSAFE: &str = "z = \"%r\" % y\n";
pub const UNSAFE_FIXED: &str = "z = f\"{y!r}\"\n";

/// The name that a CPython has on the path.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

pub struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "stdout lacks {text:?}:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.err.contains(text), "stderr lacks {text:?}:\n{}", self.err);
        self
    }

    /// The path of each finding in concise output.
    pub fn paths(&self) -> Vec<&str> {
        self.out.lines().filter_map(|line| line.split(':').next()).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run {
        code: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        // An observed Python writes here too.
        err: with_lf(&text(&output.stderr)),
        bytes: output.stdout,
    }
}

/// Like [`finish`], for a Python, which ends its lines as the system does.
pub fn finish_python(command: &mut Command) -> Run {
    let run = finish(command, b"");
    Run { out: with_lf(&run.out), ..run }
}

pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// On Windows this takes developer mode, or an administrator.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) {
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, link).unwrap();
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        let target: PathBuf = target.as_ref().iter().collect();
        let is_folder = link.as_ref().with_file_name(&target).is_dir();
        let made = if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) };
        made.expect("this test needs the right to make symlinks");
    }
}

impl Project {
    /// A repository of its own, so that no search leaves it.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let real = dunce::canonicalize(folder.path()).unwrap();
        let root = real.join("well").join("below").join("project");
        std::fs::create_dir_all(root.join(".git")).unwrap();
        Self { _folder: folder, root }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn bytes(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env("PYTHONHASHSEED", "0")
            .env("PYTHONUTF8", "1")
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("RUST_BACKTRACE");
        command
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_pathfix"));
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        finish(&mut self.command(arguments), input.as_ref())
    }

    /// Its input and output are pipes, and its messages are dropped.
    pub fn start(&self, arguments: &str) -> Child {
        let mut command = self.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// How many temporary files lie at the top.
    pub fn leftovers(&self) -> usize {
        let entries = self.root.read_dir().unwrap().flatten();
        entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(".tmp")).count()
    }

    pub fn concise(&self, arguments: &str) -> Run {
        self.run(&format!("--output-format concise {arguments}"))
    }

    pub fn git_apply(&self, patch: &[u8]) {
        finish(self.program("git").args(["init", "-q"]), b"").exits(0);
        finish(
            self.program("git").args(["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]),
            patch,
        )
        .exits(0);
    }
}

/// `source` after `--fix`. Also checks that parsing everything gives the same findings and the
/// same text, and that a second run changes nothing.
#[track_caller]
pub fn fixed(source: &str, flags: &str) -> String {
    let project = Project::new();
    let fix = |text: &str, more: &str| {
        let run = project
            .pipe(&format!("--fix --show-skipped --output-format concise {flags} {more} -"), text);
        assert!(run.code == 0 || run.code == 1, "{}\n{text}", run.err);
        run
    };
    let first = fix(source, "");
    assert_eq!(fix(source, "--parse-all"), first, "--parse-all differs on:\n{source}");
    assert_eq!(fix(&first.out, "").out, first.out, "a second run changes it again");
    first.out
}

/// Those of pyenv, and those on the path. On Windows each is a `python.exe` in a folder of its own.
fn python_candidates() -> Vec<PathBuf> {
    let pyenv = std::env::home_dir().unwrap_or_default().join(".pyenv/versions");
    let managed = pyenv.read_dir().into_iter().flatten().flatten();
    let mut programs: Vec<_> = managed.map(|version| version.path().join("bin/python")).collect();
    programs.extend((8..=15).map(|minor| format!("python3.{minor}").into()));
    programs.extend(["python3".into(), "python".into()]);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let for_windows = std::env::split_paths(&path).map(|folder| folder.join("python.exe"));
    programs.extend(for_windows.filter(|program| cfg!(windows) && program.exists()));
    programs
}

/// The minor version of a CPython from 3.8 on, and its own path.
fn probe(program: &Path) -> Option<(u32, PathBuf)> {
    let script = "import sys; print(sys.version_info[0] * 100 + sys.version_info[1] - 300); print(sys.executable)";
    let mut command = Command::new(program);
    let output = command.args(["-Sc", script]).stdin(Stdio::piped()).output().ok()?;
    let printed = String::from_utf8(output.stdout).ok()?;
    let (minor, path) = printed.trim().split_once('\n')?;
    Some((minor.trim().parse().ok().filter(|&minor| minor >= 8)?, PathBuf::from(path)))
}

/// Each CPython on this machine, by minor version.
fn pythons() -> &'static [(u32, PathBuf)] {
    static FOUND: OnceLock<Vec<(u32, PathBuf)>> = OnceLock::new();
    FOUND.get_or_init(|| {
        let mut found: Vec<_> = python_candidates().iter().filter_map(|it| probe(it)).collect();
        found.sort();
        found
    })
}

/// The oldest CPython that can run code for 3.`minor`. Having none at all fails the test, and so
/// does lacking that very version where `CI` is set.
pub fn python(minor: u32) -> Option<&'static Path> {
    assert!(
        pythons().iter().any(|(found, _)| *found >= 9),
        "PYTHON IS MISSING: these tests run programs before and after fixing, and need CPython 3.9 or later on PATH"
    );
    assert!(
        !is_set("CI") || pythons().iter().any(|(found, _)| *found == minor),
        "PYTHON IS MISSING: in CI, this test needs python3.{minor} on PATH or under pyenv"
    );
    let found = pythons().iter().find(|(found, _)| *found >= minor).map(|(_, path)| path.as_path());
    if found.is_none() {
        // Written directly, because the harness hides what a passing test prints.
        _ = writeln!(
            std::io::stderr(),
            "WARNING: no CPython 3.{minor} or later, so a program for it was fixed but NOT RUN"
        );
    }
    found
}

/// Whether an environment variable such as `PATHFIX_BLESS` is turned on.
pub fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// What the generated tests start from.
pub fn seed() -> u64 {
    std::env::var("PATHFIX_SEED").map_or(1, |seed| seed.parse().unwrap())
}

pub fn repository_file(name: &str) -> String {
    with_lf(&std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap())
}

/// The `#### header` blocks of a file in testdata/.
pub fn blocks(name: &str) -> Vec<(String, String)> {
    let text = format!("\n{}", repository_file(name));
    let block = |block: &str| {
        block
            .split_once('\n')
            .map(|(header, body)| (header.to_owned(), format!("{}\n", body.trim_end())))
    };
    let blocks: Vec<_> = text.split("\n#### ").skip(1).filter_map(block).collect();
    assert!(!blocks.is_empty(), "{name} has no cases");
    blocks
}
