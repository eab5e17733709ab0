//! Seeded, generated webs for `use-pathlib`, run in a temporary folder before and after the fix.
//! `PATHFIX_SEED` picks other programs.

use fastrand::Rng;

use crate::support::{Project, finish, fixed, python, seed};

/// Calls each function in a fresh tree, and prints what it logged, raised and left behind.
const ON_DISK: &str = r#"
import glob, os, shutil, sys
from pathlib import Path
TOP = os.getcwd()
def listing():
    walked = (os.path.join(top, name) for top, *names in os.walk(".") for name in sum(names, []))
    return sorted((name, os.lstat(name).st_mode) for name in walked)
def run(index, function):
    global fresh
    for root, name in INPUTS:
        if not fresh:
            os.chdir(TOP)
            shutil.rmtree("tree", ignore_errors=True)
            os.makedirs("tree/a/b/c/d/e/top/sub/empty")
            os.chdir("tree/a/b/c/d/e")
            open("top/sub/file.txt", "w").close()
            if os.name != "nt":
                os.symlink("sub", "top/link")
            fresh = listing()
        log = []
        try:
            function(root, name, Path(root), log.append)
        except Exception as error:
            log.append(type(error).__name__)
        left = listing()
        print(index, ascii((root, name, log, left != fresh and left)))
        fresh = left == fresh and fresh
fresh = None
"#;

/// Stands in for Windows, on which only the steps that touch no file can be tried here.
const ON_WINDOWS: &str = r#"
import ntpath, os, pathlib
from pathlib import Path
def run(index, function):
    for root, name in INPUTS:
        log = []
        function(root, name, Path(root), log.append)
        print(index, ascii((root, name, log)))
"#;
const AS_WINDOWS: &str = r#"
import ntpath, os, pathlib, sys
code = compile(open(sys.argv[1]).read(), sys.argv[1], "exec")
os.path, pathlib.Path = ntpath, pathlib.PureWindowsPath
exec(code, {"__file__": "C:\\code\\app\\tools\\deep\\in\\case.py"})
"#;

/// The programs of one test, and what they are run on.
struct Family {
    prelude: &'static str,
    starts: &'static [&'static str],
    steps: &'static [&'static str],
    uses: &'static [&'static str],
    /// Pairs of `root` and `name` that only a safe fix must survive.
    awkward: &'static str,
    /// Pairs for which every fact in `assumed` holds.
    ordinary: &'static str,
    assumed: &'static str,
    /// What `python` is given before the program.
    launcher: &'static [&'static str],
}

const PURE_USES: [&str; 10] = [
    "log(os.path.basename(@))",
    "log(os.path.basename(@))",
    "log(os.path.splitext(@)[1])",
    "log(os.path.splitext(os.path.basename(@))[0])",
    "log(os.path.splitext(@))",
    "log(@)",
    "log(f\"<{@}>\")",
    "log('%s' % (@,))",
    "log(repr(@))",
    "log(os.path.isabs(@))",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

impl Family {
    /// A path built from a start or from one of the first `known` variables.
    fn path(&self, rng: &mut Rng, known: usize, fewest_steps: usize) -> String {
        let mut text = match known {
            1.. if rng.usize(..4) > 0 => format!("p{}", rng.usize(..known)),
            _ => pick(rng, self.starts).to_owned(),
        };
        for _ in 0..rng.usize(fewest_steps..=fewest_steps + 1) {
            text = pick(rng, self.steps).replace('@', &text);
        }
        text
    }

    fn function(&self, rng: &mut Rng, index: usize) -> String {
        let mut lines = vec![format!("def f{index}(root: str, name, given: Path, log):")];
        let count = rng.usize(1..=2);
        for variable in 0..count {
            lines.push(format!("    p{variable} = {}", self.path(rng, variable, 1)));
        }
        if rng.usize(..5) == 0 {
            lines.push(format!("    if len(name) % 2: p0 = {}", self.path(rng, count, 1)));
        }
        for _ in 0..rng.usize(1..=3) {
            let choices = if rng.usize(..4) == 0 { &PURE_USES } else { self.uses };
            let statement = pick(rng, choices).replace('@', &self.path(rng, count, 0));
            lines.push(format!("    {}", statement.replace('&', &self.path(rng, count, 0))));
        }
        format!("{}\nrun({index}, f{index})\n", lines.join("\n"))
    }

    fn check(&self, count: usize, minor: u32) {
        let seed = seed();
        let mut rng = Rng::with_seed(seed * 100 + u64::from(minor));
        let functions: Vec<_> = (0..count).map(|index| self.function(&mut rng, index)).collect();
        let source = format!("{}{}", self.prelude, functions.concat());
        let safe_flags = format!("--select use-pathlib --target-version py3{minor}");
        let trusting_flags = format!("{safe_flags} --assume {}", self.assumed);

        let all = format!("--select paths --target-version py3{minor}");
        let risky = format!("{all} --unsafe-fixes");
        let (in_two_runs, in_one) = (fixed(&fixed(&source, &all), &risky), fixed(&source, &risky));
        for (two, one) in in_two_runs.split("\ndef ").zip(in_one.split("\ndef ")) {
            assert_eq!(two, one, "seed {seed}: --fix first changes the outcome");
        }

        for (flags, inputs) in [(safe_flags, self.awkward), (trusting_flags, self.ordinary)] {
            let result = fixed(&source, &flags);
            let changed = functions.iter().filter(|old| !result.contains(old.as_str())).count();
            assert!(changed * 10 > count, "only {changed} of {count} changed, which proves little");
            let project = Project::new();
            let Some(before) = self.output(&project, &source, inputs, minor) else { return };
            let after = self.output(&project, &result, inputs, minor).unwrap();
            assert_eq!(before.lines().count(), after.lines().count());
            for (old, new) in before.lines().zip(after.lines()).filter(|(old, new)| old != new) {
                let function = &functions[old.split(' ').next().unwrap().parse::<usize>().unwrap()];
                let became =
                    fixed(&format!("import os\nfrom pathlib import Path\n{function}"), &flags);
                assert_eq!(old, new, "seed {seed}, {flags}:\n{function}\nbecame\n{became}");
            }
        }
    }

    fn output(&self, project: &Project, program: &str, inputs: &str, minor: u32) -> Option<String> {
        project.write("a/b/c/case.py", format!("import os\nINPUTS = {inputs}\n{program}"));
        let mut command = project.program(python(minor)?);
        let run = finish(command.arg("-SB").args(self.launcher).arg("a/b/c/case.py"), b"");
        Some(run.exits(0).out)
    }
}

#[test]
fn webs_on_disk() {
    // No start or step leads out of the temporary folder, since the uses remove files.
    let family = Family {
        prelude: ON_DISK,
        starts: &["root", "root", "given", "name", "os.getcwd()", "'top'", "str(given / 'sub')"],
        steps: &[
            "os.path.join(@, 'sub')",
            "os.path.join(@, 'sub', 'file.txt')",
            "os.path.join(@, 'sub/empty')",
            "os.path.join(@, 'new')",
            "os.path.join(@, 'link')",
            "os.path.join(@, name)",
            "os.path.join(@, f'{name}.txt')",
            "os.path.join(@, 'sub/')",
            "os.path.dirname(os.path.join(@, name))",
            "os.path.dirname(os.path.join(@, 'sub', 'file.txt'))",
            "os.path.realpath(@)",
            "os.path.abspath(@)",
            "os.path.normpath(@)",
        ],
        uses: &[
            "log(os.path.exists(@))",
            "log((os.path.isdir(@), os.path.islink(@)))",
            "log(os.stat(@).st_mode)",
            "log(os.path.getsize(@) == 0)",
            "log(sorted(os.listdir(@)))",
            "log(os.path.basename(@))",
            "os.mkdir(@, 0o750)",
            "os.makedirs(@, 0o700, True)",
            "os.makedirs(@)",
            "os.remove(@)",
            "open(@, 'w').close()",
            "os.rename(os.path.join(@, 'file.txt'), &)",
            "log(os.replace(os.path.join(@, 'file.txt'), &))",
            "log(shutil.copy('top/sub/file.txt', @))",
            "os.rmdir(os.path.join(@, 'empty'))",
        ],
        awkward: "[('top', 'sub'), ('', ''), ('./top/', 'sub/'), ('.', '.'), ('top//link/.', './x.')]",
        ordinary: "[('top', 'sub'), (f'top{os.sep}sub', 'file.txt'), (f'top{os.sep}link', 'new')]",
        // The uses do log separators, which only Windows changes.
        assumed: if cfg!(windows) {
            "reachable,text-path,ends-in-name,tidy-path,plain-suffix,no-dot-dot,no-symlink-loop"
        } else {
            "reachable,text-path,ends-in-name,tidy-path,plain-suffix,no-dot-dot,no-symlink-loop,any-separator"
        },
        launcher: &[],
    };
    family.check(60, 9);
    family.check(60, 13);
}

#[test]
fn webs_on_windows() {
    let family = Family {
        prelude: ON_WINDOWS,
        starts: &["root", "given", "__file__", "os.path.dirname(__file__)", "'top'"],
        steps: &[
            "os.path.join(@, 'sub')",
            "os.path.join(@, 'sub', 'file.txt')",
            "os.path.join(@, 'static/site.css')",
            "os.path.join(@, 'x' + os.sep)",
            "os.path.join(@, name)",
            "os.path.join(@, name + '.txt')",
            "os.path.dirname(os.path.join(@, 'sub', name))",
            "os.path.dirname(os.path.join(@, 'sub', 'a'))",
        ],
        uses: &PURE_USES,
        awkward: r"[('', ''), ('C:', 'a\\'), ('a/b/', 'D:x'), ('.', '.'), ('\\\\host\\share\\', '/')]",
        ordinary: r"[('top', 'sub'), ('C:\\', 'a.txt'), ('\\\\host\\share\\a', 'b\\c')]",
        assumed: "text-path,ends-in-name,tidy-path,plain-suffix",
        launcher: &["-c", AS_WINDOWS],
    };
    family.check(60, 9);
    family.check(60, 12);
}
