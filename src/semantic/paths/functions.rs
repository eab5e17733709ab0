//! The library functions that take a path: what each needs of it, and its counterpart on `Path`.
//!
//! `testdata/path_functions.py` checks every row against each CPython on the machine.

use super::PathOp;
use crate::syntax::Version;

/// How much of a path's text matters to the code that receives it. `Path` drops `.` parts, doubled
/// slashes and a trailing slash, and turns `""` into `"."`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    /// The receiver tidies the text in the same way.
    Nothing,
    /// Which file it names: `a//b` will do for `a/b`, but `a/b/` will not.
    Target,
    /// That, and its last part, which `Path(".")` does not have.
    Name,
    /// Every character.
    Spelling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Path(&'static str, Need),
    /// Any number of paths.
    Paths(Need),
    Other(&'static str),
    /// A parameter that the method takes only by keyword, or at another position.
    Moved(&'static str),
    /// Any further arguments. The parameters after it are passed by keyword.
    Rest,
}

/// A way in which a method differs from the function that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    None,
    /// Before 3.14 it raises on a name that is too long or a folder that may not be searched.
    RaisesMore,
    /// Below a dangling symlink it raises `FileExistsError`, and the function `FileNotFoundError`.
    RaisesAnother,
    /// It returns the new path, where the function returns `None`.
    ReturnsPath,
}

/// What replaces a call whose first argument is a `Path`.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// The text after the dot. `{}` stands for the other arguments.
    pub template: &'static str,
    /// An argument to add, before any [`Parameter::Moved`].
    pub added: Option<&'static str>,
    pub difference: Difference,
    /// What the method uses, or the function does without naming it. A patch of one may reach
    /// only the old code or only the new.
    pub relies_on: &'static [&'static str],
}

/// What the result of a call gives away about its path arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Nothing,
    /// It may be the destination itself, of whatever type that had.
    Destination,
    /// It is a file object, whose `name` is the text of the path.
    File,
}

#[derive(Debug)]
pub struct PathFunction {
    pub name: &'static str,
    /// A call with any other argument, such as a callback or `dir_fd`, is not covered.
    pub parameters: &'static [Parameter],
    pub method: Option<Method>,
    pub outcome: Outcome,
    /// The oldest Python in which it takes a `Path` wherever it takes text.
    pub since: Version,
}

const fn receives(name: &'static str, parameters: &'static [Parameter]) -> PathFunction {
    PathFunction { name, parameters, method: None, outcome: Outcome::Nothing, since: Version(8) }
}

impl PathFunction {
    /// Whether it only works on the text of a path, and touches no file.
    pub fn wants_text(&self) -> bool {
        let looks_at_files = matches!(self.name, "os.path.lexists" | "os.path.samefile");
        (self.name.starts_with("os.path.") && !looks_at_files)
            || matches!(self.name, "builtins.print" | "builtins.str" | "os.fspath")
    }

    /// Whether a relative path, as its first argument, is taken from the working directory.
    pub fn starts_from_working_directory(&self) -> bool {
        !matches!(self.name, "builtins.print" | "builtins.str" | "os.symlink")
    }

    /// Whether its errors may hold the very object that it was given, and not its text.
    pub fn raises_with_argument(&self) -> bool {
        self.name.starts_with("shutil.") || self.name.starts_with("subprocess.")
    }

    const fn method(self, template: &'static str, relies_on: &'static [&'static str]) -> Self {
        let method = Method { template, added: None, difference: Difference::None, relies_on };
        Self { method: Some(method), ..self }
    }

    const fn differing(self, difference: Difference) -> Self {
        Self { method: Some(Method { difference, ..self.method.unwrap() }), ..self }
    }

    const fn adding(self, added: &'static str) -> Self {
        Self { method: Some(Method { added: Some(added), ..self.method.unwrap() }), ..self }
    }

    const fn returning(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    const fn since(self, minor: u8) -> Self {
        Self { since: Version(minor), ..self }
    }
}

use Difference::{RaisesAnother, RaisesMore, ReturnsPath};
use Need::{Name, Nothing, Spelling, Target};
use Outcome::{Destination, File};
use Parameter::{Moved, Other, Path, Paths, Rest};

const PATH: Parameter = Path("path", Target);
const FILENAME: Parameter = Path("filename", Target);
const SRC: Parameter = Path("src", Target);
const DST: Parameter = Path("dst", Target);
const MODE: Parameter = Other("mode");
const OPEN: &[Parameter] = &[
    Path("file", Target),
    MODE,
    Other("buffering"),
    Other("encoding"),
    Other("errors"),
    Other("newline"),
];
const COPY: &[Parameter] = &[SRC, DST, Other("follow_symlinks")];
const RUN: &[Parameter] = &[Rest, Path("cwd", Target)];
const TEMPORARY: &[Parameter] = &[Rest, Path("dir", Spelling)];

const STAT: &[&str] = &["pathlib.Path.stat", "os.stat"];
const MAKEDIRS: &[&str] =
    &["pathlib.Path.mkdir", "pathlib.Path.is_dir", "os.mkdir", "os.path.exists", "os.path.isdir"];
/// `Path.cwd()` and `Path.home()`
pub const STARTS_RELY_ON: &[&str] = &["pathlib.Path.cwd", "pathlib.Path.home"];

impl PathOp<'_> {
    /// Like [`Method::relies_on`], for a step that a fix writes.
    pub fn relies_on(&self) -> &'static [&'static str] {
        match self {
            // `Path(...)` raises if `os.name` is that of another system.
            Self::ToPath | Self::ToPathWith(_) => {
                &["os.name", "os.fspath", "os.path.sep", "pathlib.Path"]
            }
            Self::Absolute => &["pathlib.Path.absolute", "pathlib.Path.cwd"],
            Self::Resolve => &[
                "pathlib.Path.resolve",
                "pathlib.Path.stat",
                "os.stat",
                "os.readlink",
                "os.path.abspath",
            ],
            Self::WithHome => &["pathlib.Path.expanduser"],
            // A mock that was set up with `.parent.parent` has other `.parents`.
            Self::Parents(_) => &["pathlib.Path", "pathlib.Path.resolve"],
            _ => &[],
        }
    }
}

#[rustfmt::skip]
pub static PATH_FUNCTIONS: &[PathFunction] = &[
    receives("os.path.exists", &[PATH])
        .method("exists()", &["pathlib.Path.exists", "pathlib.Path.stat", "os.stat"]).differing(RaisesMore),
    receives("os.path.isfile", &[PATH])
        .method("is_file()", &["pathlib.Path.is_file", "pathlib.Path.stat", "os.stat"]).differing(RaisesMore),
    receives("os.path.isdir", &[Path("s", Target)])
        .method("is_dir()", &["pathlib.Path.is_dir", "pathlib.Path.stat", "os.stat"]).differing(RaisesMore),
    receives("os.path.islink", &[PATH])
        .method("is_symlink()", &["pathlib.Path.is_symlink", "pathlib.Path.lstat", "os.lstat", "os.stat"]).differing(RaisesMore),
    receives("os.path.basename", &[Path("p", Name)]).method("name", &[]),
    receives("os.path.getsize", &[FILENAME]).method("stat().st_size", STAT),
    receives("os.path.getatime", &[FILENAME]).method("stat().st_atime", STAT),
    receives("os.path.getctime", &[FILENAME]).method("stat().st_ctime", STAT),
    receives("os.path.getmtime", &[FILENAME]).method("stat().st_mtime", STAT),
    receives("os.stat", &[PATH]).method("stat()", STAT),
    receives("os.lstat", &[PATH]).method("lstat()", &["pathlib.Path.lstat", "os.stat"]),
    receives("os.mkdir", &[PATH, MODE]).method("mkdir({})", &["pathlib.Path.mkdir"]),
    receives("os.makedirs", &[Path("name", Target), MODE, Moved("exist_ok")])
        .method("mkdir({})", MAKEDIRS).adding("parents=True").differing(RaisesAnother),
    receives("os.remove", &[PATH]).method("unlink()", &["pathlib.Path.unlink", "os.unlink"]),
    receives("os.unlink", &[PATH]).method("unlink()", &["pathlib.Path.unlink", "os.unlink"]),
    receives("os.rmdir", &[PATH]).method("rmdir()", &["pathlib.Path.rmdir"]),
    receives("os.chmod", &[PATH, MODE]).method("chmod({})", &["pathlib.Path.chmod"]),
    receives("os.rename", &[SRC, DST]).method("rename({})", &["pathlib.Path.rename"]).differing(ReturnsPath),
    receives("os.replace", &[SRC, DST]).method("replace({})", &["pathlib.Path.replace"]).differing(ReturnsPath),

    receives("builtins.open", OPEN).returning(File),
    receives("io.open", OPEN).returning(File),
    receives("builtins.print", &[Paths(Spelling), Other("sep"), Other("end"), Other("file"), Other("flush")]),
    receives("builtins.str", &[Path("object", Spelling)]),
    receives("os.fspath", &[Path("path", Spelling)]),
    receives("pathlib.Path", &[Paths(Nothing)]),
    receives("os.path.join", &[Paths(Spelling)]),
    receives("os.path.dirname", &[Path("p", Spelling)]),
    receives("os.path.split", &[Path("p", Spelling)]),
    receives("os.path.splitext", &[Path("p", Spelling)]),
    receives("os.path.expanduser", &[Path("path", Spelling)]),
    receives("os.path.isabs", &[Path("s", Spelling)]),
    receives("os.path.abspath", &[PATH]),
    receives("os.path.realpath", &[PATH]),
    receives("os.path.normpath", &[PATH]),
    receives("os.path.relpath", &[PATH, Path("start", Target)]),
    receives("os.path.lexists", &[PATH]),
    receives("os.path.samefile", &[Path("f1", Target), Path("f2", Target)]),
    receives("os.access", &[PATH, MODE]),
    receives("os.chdir", &[PATH]),
    receives("os.listdir", &[PATH]),
    receives("os.scandir", &[Path("path", Spelling)]),
    receives("os.walk", &[Path("top", Spelling), Other("topdown"), Other("onerror"), Other("followlinks")]),
    receives("os.readlink", &[PATH]),
    receives("os.link", &[SRC, DST]),
    receives("os.symlink", &[Path("src", Spelling), DST, Other("target_is_directory")]),
    receives("os.utime", &[PATH, Other("times"), Other("ns")]),
    receives("shutil.copy", COPY).returning(Destination),
    receives("shutil.copy2", COPY).returning(Destination),
    receives("shutil.copyfile", COPY).returning(Destination),
    receives("shutil.copymode", COPY),
    receives("shutil.copystat", COPY),
    receives("shutil.copytree", &[SRC, DST, Other("symlinks")]).returning(Destination),
    receives("shutil.move", &[SRC, DST]).returning(Destination).since(9),
    receives("shutil.rmtree", &[PATH, Other("ignore_errors")]),
    receives("subprocess.run", RUN),
    receives("subprocess.call", RUN),
    receives("subprocess.check_call", RUN),
    receives("subprocess.check_output", RUN),
    receives("subprocess.Popen", RUN),
    receives("tempfile.mkdtemp", TEMPORARY),
    receives("tempfile.mkstemp", TEMPORARY),
    receives("zipfile.ZipFile", &[Path("file", Spelling), Rest]),
];

#[cfg(all(test, unix))]
mod tests {
    use std::path::PathBuf;
    use std::process::{Command, Stdio};

    use serde_json::{Value, json};

    use super::*;

    fn describe(function: &PathFunction) -> Value {
        let mut by_keyword = false;
        let mut paths = Vec::new();
        for parameter in function.parameters {
            match *parameter {
                Path(name, need) => paths.push((by_keyword.then_some(name), format!("{need:?}"))),
                Paths(need) => {
                    paths.extend([(None, format!("{need:?}")), (None, format!("{need:?}"))])
                }
                Rest => by_keyword = true,
                Other(_) | Moved(_) => {}
            }
        }
        json!({
            "name": function.name,
            "paths": paths,
            "template": function.method.map(|method| method.template),
            "added": function.method.and_then(|method| method.added),
            "difference": function.method.map(|method| format!("{:?}", method.difference)),
            "outcome": format!("{:?}", function.outcome),
            "since": function.since.0,
        })
    }

    /// The CPythons from 3.8 that pyenv has, and `python3`.
    fn interpreters() -> Vec<PathBuf> {
        let versions = std::env::home_dir().unwrap_or_default().join(".pyenv/versions");
        let managed = versions.read_dir().into_iter().flatten().flatten();
        let is_recent = |name: &str| {
            let minor = name.strip_prefix("3.").and_then(|rest| rest.split('.').next());
            minor.and_then(|minor| minor.parse::<u8>().ok()).is_some_and(|minor| minor >= 8)
        };
        managed
            .filter(|version| is_recent(&version.file_name().to_string_lossy()))
            .map(|version| version.path().join("bin/python"))
            .chain([PathBuf::from("python3")])
            .collect()
    }

    #[test]
    fn every_row_holds_in_cpython() {
        let rows = Value::from_iter(PATH_FUNCTIONS.iter().map(describe)).to_string();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/path_functions.py");
        for python in interpreters() {
            let mut command = Command::new(&python);
            let run = command.args(["-SB", script, &rows]).stdin(Stdio::null()).output().unwrap();
            let errors = String::from_utf8_lossy(&run.stderr);
            assert!(run.status.success(), "{}:\n{errors}", python.display());
        }
    }
}
