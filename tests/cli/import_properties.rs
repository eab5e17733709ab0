//! Several random renames and patterns at once, over generated imports. Each result must compile,
//! print the same, keep its comments and be settled. `PATHFIX_SEED` picks other programs.

use std::fmt::Write;

use fastrand::Rng;

use crate::properties::pick;
use crate::support::{Project, finish, python, seed};

const PROJECTS: usize = 12;
const PROGRAMS: usize = 40;

const OLD_MODULES: [&str; 4] = ["old", "pkg.legacy", "pkg.tools", "aged"];
const NEW_MODULES: [&str; 4] = ["new", "pkg.modern", "zone", "pkg.tools"];
/// Few enough for new names to clash with each other, with old ones and with a builtin.
const NAMES: [&str; 5] = ["load", "dump", "Reader", "LIMIT", "format"];

/// Runs each program by itself, and prints what it printed.
const RUNNER: &str = "
import runpy, sys
for index in range(int(sys.argv[1])):
    for name in [name for name in sys.modules if name.split('.')[0] in sys.argv[2:]]:
        del sys.modules[name]
    try:
        runpy.run_path(f'program{index}.py')
    except Exception as error:
        print(repr(error), end='')
    print()
";

/// A library in which each new name is the old thing, and the rules that move to it.
struct Migration {
    settings: String,
    /// The text of each module.
    modules: Vec<(String, String)>,
}

impl Migration {
    fn new(rng: &mut Rng) -> Self {
        let mut migration = Self { settings: String::new(), modules: Vec::new() };
        for module in OLD_MODULES {
            for name in NAMES {
                migration.define(module, name, &format!("{module}.{name}"));
            }
        }
        for index in 0..rng.usize(3..12) {
            let (module, name) = (pick(rng, &OLD_MODULES), pick(rng, &NAMES));
            let new_module = pick(rng, &NEW_MODULES);
            let new_name = pick(rng, &[name, name, "fresh", "Other", "load", "repr"]);
            let old = format!("{module}.{name}");
            if !migration.define(new_module, new_name, &old) {
                continue;
            }
            let new = format!("{new_module}.{new_name}");
            let action = match rng.u8(..5) {
                0 => format!("resolve = true\npattern = '{old}($A)'\nreplace = '{new}($A)'"),
                _ => format!("rename = {{ from = '{old}', to = '{new}' }}"),
            };
            migration.add_rule(&format!("rule-{index}"), &action);
        }
        if rng.bool() {
            let aged = migration.modules.iter().find(|(name, _)| name == "aged").unwrap().1.clone();
            migration.modules.push(("pkg.young".to_owned(), aged));
            migration.add_rule("module", "rename = { from = 'aged', to = 'pkg.young' }");
        }
        migration.add_rule("builtin", "rename = { from = 'old.text', to = 'repr' }");
        migration.define("new", "show", "");
        let by_spelling = "pattern = 'str($A)'\nreplace = 'show($A)[1:-1]'";
        migration
            .add_rule("spelling", &format!("{by_spelling}\nimports = ['from new import show']"));
        migration
    }

    /// Adds a function that tells `label`, unless the module has that name already.
    fn define(&mut self, module: &str, name: &str, label: &str) -> bool {
        if !self.modules.iter().any(|(known, _)| known == module) {
            self.modules.push((module.to_owned(), "text = repr\n".to_owned()));
        }
        let (_, text) = self.modules.iter_mut().find(|(known, _)| known == module).unwrap();
        let is_free = !text.contains(&format!("def {name}("));
        if is_free {
            writeln!(text, "def {name}(x): return f'{label}({{x}})'").unwrap();
        }
        is_free
    }

    fn add_rule(&mut self, name: &str, action: &str) {
        writeln!(self.settings, "[[rules]]\nname = '{name}'\nsafe = true\n{action}").unwrap();
    }
}

/// Writes one program. Each comment has a number, so that it can be looked for afterwards.
struct Program<'r> {
    rng: &'r mut Rng,
    comments: usize,
}

impl Program<'_> {
    fn generate(rng: &mut Rng) -> String {
        let mut program = Program { rng, comments: 0 };
        let mut text =
            pick(program.rng, &["", "", "'''Doc.'''\n", "from __future__ import annotations\n"])
                .to_owned();
        text += &program.block(0, &mut Vec::new());
        if program.rng.u8(..8) == 0 { text.replace('\n', "\r\n") } else { text }
    }

    fn comment(&mut self, before: &str, after: &str) -> String {
        if self.rng.u8(..8) > 0 {
            return String::new();
        }
        self.comments += 1;
        let words = pick(self.rng, &["note", "noqa: F401", "noqa: E402", "type: ignore"]);
        format!("{before}# {words} <{}>{after}", self.comments)
    }

    /// Imports, calls of what they and the `outer` ones give, and blocks inside.
    fn block(&mut self, depth: usize, outer: &mut Vec<String>) -> String {
        let mut imports: Vec<_> = (0..self.rng.usize(1..5)).map(|_| self.import(outer)).collect();
        if self.rng.bool() {
            imports.sort_by_key(|import| (import.starts_with("from"), import.clone()));
        }
        let mut text = String::new();
        for import in imports {
            text += &self.comment("", "\n");
            let ending = match self.rng.u8(..16) {
                0 => "; pass\n".to_owned(),
                1 => "\n\n".to_owned(),
                _ => self.comment("  ", "") + "\n",
            };
            text.extend([import, ending]);
        }
        for _ in 0..self.rng.usize(1..4) {
            let inner = self.rng.choice(outer.iter()).unwrap();
            let wrapper =
                if self.rng.bool() { "str" } else { self.rng.choice(outer.iter()).unwrap() };
            writeln!(text, "print({wrapper}({inner}(1)), end=' ')").unwrap();
            if depth < 2 && self.rng.u8(..3) == 0 {
                text += &self.compound(depth, outer);
            }
        }
        text
    }

    fn compound(&mut self, depth: usize, outer: &[String]) -> String {
        let (header, footer) = *self
            .rng
            .choice(&[
                ("def f():", "f()\n"),
                ("def f():", "f()\n"),
                ("if True:", ""),
                ("try:", "except ImportError:\n    raise\n"),
                ("class C:", ""),
            ])
            .unwrap();
        let body = self.block(depth + 1, &mut outer.to_vec());
        let lines: String = body.lines().map(|line| format!("    {line}\n")).collect();
        format!("{header}\n{lines}{footer}")
    }

    /// Adds to `callable` the ways in which the import lets a function be named.
    fn import(&mut self, callable: &mut Vec<String>) -> String {
        let module = pick(self.rng, &OLD_MODULES);
        let mut names = NAMES.to_vec();
        names.push("text");
        self.rng.shuffle(&mut names);
        names.truncate(self.rng.usize(1..5));
        let (statement, prefix) = match (self.rng.u8(..8), module.split_once('.')) {
            (0, _) => (format!("import {module}"), module),
            (1, _) => (format!("import json, {module}"), module),
            (2, _) => (format!("import {module} as m"), "m"),
            (3, Some((package, inner))) => (format!("from {package} import {inner}"), inner),
            _ => return self.import_of_names(module, &names, callable),
        };
        callable.extend(names.iter().map(|name| format!("{prefix}.{name}")));
        statement
    }

    fn import_of_names(
        &mut self,
        module: &str,
        names: &[&str],
        callable: &mut Vec<String>,
    ) -> String {
        let mut items = Vec::new();
        for name in names {
            let alias = if self.rng.u8(..5) == 0 { format!("my_{name}") } else { name.to_string() };
            items.push(if alias == *name { alias.clone() } else { format!("{name} as {alias}") });
            callable.push(alias);
        }
        let list = match self.rng.u8(..6) {
            0 | 1 => {
                let mut rows = format!("({}\n", self.comment("  ", ""));
                for item in items {
                    let (above, beside) = (self.comment("    ", "\n"), self.comment("  ", ""));
                    writeln!(rows, "{above}    {item},{beside}").unwrap();
                }
                rows + &self.comment("    ", "\n") + ")"
            }
            2 => format!("({})", items.join(&format!(",{}\n        ", self.comment("  ", "")))),
            3 => items.join(", \\\n    "),
            _ => items.join(", "),
        };
        format!("from {module} import {list}")
    }
}

fn comments_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('<').skip(1).filter_map(|rest| Some(&rest[..=rest.find('>')?]))
}

#[test]
fn renames_and_patterns_together_keep_a_program_working() {
    let seed = seed();
    let mut rng = Rng::with_seed(seed);
    let mut changed = 0;
    for _ in 0..PROJECTS {
        let migration = Migration::new(&mut rng);
        let project =
            Project::with(&[("pathfix.toml", &migration.settings), ("pkg/__init__.py", "")]);
        for (module, text) in &migration.modules {
            project.write(module.replace('.', "/") + ".py", text);
        }
        let key =
            pick(&mut rng, &["case-sensitive", "force-single-line", "from-first", "no-sections"]);
        project.write(
            "ruff.toml",
            format!("lint.isort.{key} = true\nline-length = {}\n", rng.usize(30..90)),
        );
        let names: Vec<_> = (0..PROGRAMS).map(|index| format!("program{index}.py")).collect();
        names.iter().for_each(|name| project.write(name, Program::generate(&mut rng)));

        let texts = || names.iter().map(|name| project.read(name)).collect::<Vec<_>>();
        let outputs = || {
            let mut command = project.program(python(9).unwrap());
            command.args([
                "-SBc",
                RUNNER,
                &PROGRAMS.to_string(),
                "old",
                "new",
                "pkg",
                "aged",
                "zone",
            ]);
            finish(&mut command, b"").exits(0).out.lines().map(str::to_owned).collect::<Vec<_>>()
        };
        let fix = || {
            let run = project.run(&format!("--fix -q {}", names.join(" ")));
            assert!(run.code <= 1, "seed {seed}: {}", run.err);
        };
        let (old, before) = (texts(), outputs());
        fix();
        let (new, after) = (texts(), outputs());
        fix();
        for (index, again) in texts().iter().enumerate() {
            let (old, new) = (&old[index], &new[index]);
            let story = format!("seed {seed}:\n{}\n{old}\nbecame\n{new}", migration.settings);
            // Some read a name before their scope has imported it, and so promise nothing.
            let worked = !before[index].contains("Error(");
            assert!(!after[index].contains("SyntaxError("), "{story}");
            assert!(!worked || before[index] == after[index], "{}\n{story}", after[index]);
            assert_eq!(again, new, "a second run changes it; {story}");
            assert!(
                comments_in(old).all(|comment| new.contains(&format!("<{comment}"))),
                "{story}"
            );
            changed += usize::from(worked && old != new);
        }
    }
    assert!(changed * 2 > PROJECTS * PROGRAMS, "only {changed} changed, which proves little");
}
