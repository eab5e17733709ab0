//! The modules of `src/`, and those of `src/semantic/` and `src/server/`, import each other one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

type Imports = BTreeMap<String, BTreeSet<String>>;

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

/// The first word after each `prefix::`, and each word in the braces of `prefix::{...}`.
fn words_after(prefix: &str, code: &str) -> Vec<String> {
    let pattern = Regex::new(&format!(r"[^:\w]{prefix}::(\w+|\{{[^;]*)")).unwrap();
    let paths = pattern.captures_iter(code).map(|found| found.get(1).unwrap().as_str());
    let words = paths.flat_map(|path| path.split(['{', '}', ','])).map(str::trim);
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// What each module of a folder imports from the others. `absolute` is the folder's own path.
fn imports_in(folder: &str, absolute: &str) -> Imports {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let root = std::fs::read_to_string(folder.join("mod.rs")).unwrap_or_default();
    let re_export = Regex::new(r"pub use (\w+)::([^;]*);").unwrap();
    let home_of = |name: String| {
        let exports_it = |names: &str| names.split(['{', '}', ',']).any(|it| it.trim() == name);
        let found = re_export.captures_iter(&root).find(|found| exports_it(&found[2]));
        found.map_or(name.clone(), |found| found[1].to_owned())
    };
    let mut imports = Imports::new();
    for file in rust_files(&folder) {
        let inner = file.strip_prefix(&folder).unwrap().with_extension("");
        let parts: Vec<_> = inner.iter().map(|part| part.to_str().unwrap()).collect();
        if parts.last().unwrap().ends_with("tests") {
            continue;
        }
        let code = std::fs::read_to_string(&file).unwrap();
        let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut names = words_after(absolute, code);
        if matches!(parts[..], [_] | [_, "mod"]) {
            names.extend(words_after("super", code));
        }
        let others = names.into_iter().map(home_of).filter(|other| other != parts[0]);
        imports.entry(parts[0].to_owned()).or_default().extend(others);
    }
    imports
}

/// The modules that are left once those that import none of the rest have been taken away.
fn in_or_above_a_cycle(mut imports: Imports) -> Vec<String> {
    loop {
        let remaining: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, imported| !imported.is_disjoint(&remaining));
        if imports.len() == remaining.len() {
            return imports.into_keys().collect();
        }
    }
}

#[test]
fn no_modules_form_a_cycle() {
    for (folder, absolute, upper, lower) in [
        ("src", "crate", "rules", "fix"),
        ("src/semantic", "crate::semantic", "types", "classes"),
        ("src/server", "crate::server", "session", "buffer"),
    ] {
        let mut imports = imports_in(folder, absolute);
        assert_eq!(in_or_above_a_cycle(imports.clone()), [""; 0], "{imports:#?}");
        // The check does notice one.
        imports.get_mut(lower).unwrap().insert(upper.to_owned());
        assert!(in_or_above_a_cycle(imports).contains(&lower.to_owned()));
    }
}
