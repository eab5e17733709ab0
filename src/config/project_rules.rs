//! Reads `[[tool.pathfix.rules]]`.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use toml::de::DeValue;

use super::document::Value;
use super::values::Entry;
use super::{Error, unknown};
use crate::rules::{ActionSpec, ProjectRule, ProjectRuleSpec, RULES, ReplaceSpec};

const COMMON_KEYS: [&str; 4] = ["name", "message", "safe", "rename"];
const PATTERN_KEYS: [&str; 5] = ["pattern", "replace", "imports", "where", "resolve"];

/// The rules compiled so far. The packages of a monorepo often repeat the same ones.
#[derive(Default)]
pub(super) struct CompiledRules(Mutex<FxHashMap<String, Arc<ProjectRule>>>);

impl CompiledRules {
    pub fn read(&self, list: Entry) -> Result<Vec<Arc<ProjectRule>>, Error> {
        let Some(values) = list.value.get_ref().as_array() else {
            return Err(list.expected("a list of tables, written [[tool.pathfix.rules]]"));
        };
        let mut rules = Vec::new();
        for value in values {
            let entry = Entry { value, ..list };
            let spec = read_spec(entry)?;
            let name = spec.name.clone();
            let rule = check_name(&name, &rules).and_then(|()| self.compile(spec, value));
            rules.push(rule.map_err(|message| entry.error(format!("rule `{name}`: {message}")))?);
        }
        Ok(rules)
    }

    fn compile(&self, spec: ProjectRuleSpec, written: &Value) -> Result<Arc<ProjectRule>, String> {
        let key = content_of(written);
        // The lock is kept meanwhile, so that two threads do not compile the same rule.
        let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rule) = compiled.get(&key) {
            return Ok(rule.clone());
        }
        let rule = Arc::new(ProjectRule::new(spec)?);
        compiled.insert(key, rule.clone());
        Ok(rule)
    }
}

/// A text that is the same for equal values, however they are laid out.
fn content_of(value: &Value) -> String {
    match value.get_ref() {
        DeValue::Table(table) => {
            let pairs = table.iter().map(|(key, value)| (key.get_ref(), content_of(value)));
            format!("{:?}", pairs.collect::<Vec<_>>())
        }
        DeValue::Array(items) => format!("{:?}", items.iter().map(content_of).collect::<Vec<_>>()),
        scalar => format!("{scalar:?}"),
    }
}

fn check_name(name: &str, earlier: &[Arc<ProjectRule>]) -> Result<(), String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err("a name may hold only letters, digits, `-`, `_` and `.`".to_owned());
    }
    let is_taken = name == "ALL"
        || RULES.iter().any(|rule| rule.name == name && rule.is_default)
        || earlier.iter().any(|rule| rule.spec.name == name);
    if is_taken {
        return Err("this name is taken".to_owned());
    }
    Ok(())
}

fn read_spec(rule: Entry) -> Result<ProjectRuleSpec, Error> {
    let name = field(rule, "name")?.map(Entry::string).transpose()?;
    let label = name.map_or("a rule".to_owned(), |name| format!("rule `{name}`"));
    check_keys(rule, &[&COMMON_KEYS[..], &PATTERN_KEYS].concat(), &label)?;
    let name = required(rule, "name", &label)?;
    let action = match field(rule, "rename")? {
        Some(rename) => read_rename(rule, rename, &label)?,
        None => ActionSpec::Replace(ReplaceSpec {
            pattern: required(rule, "pattern", &label)?,
            replace: required(rule, "replace", &label)?,
            imports: field(rule, "imports")?.map_or(Ok(Vec::new()), Entry::strings)?,
            constraints: field(rule, "where")?.map_or(Ok(Vec::new()), read_constraints)?,
            resolve: field(rule, "resolve")?.map_or(Ok(false), Entry::flag)?,
        }),
    };
    Ok(ProjectRuleSpec {
        name,
        message: field(rule, "message")?.map(Entry::string).transpose()?,
        safe: field(rule, "safe")?.map_or(Ok(false), Entry::flag)?,
        action,
    })
}

fn read_rename(rule: Entry, rename: Entry, label: &str) -> Result<ActionSpec, Error> {
    for key in PATTERN_KEYS {
        if let Some(entry) = field(rule, key)? {
            return Err(entry.error(format!("{label}: `{key}` does not go with `rename`")));
        }
    }
    check_keys(rename, &["from", "to"], label)?;
    let label = format!("{label}: `rename`");
    let (from, to) = (required(rename, "from", &label)?, required(rename, "to", &label)?);
    Ok(ActionSpec::Rename { from, to })
}

fn field<'e, 'a>(table: Entry<'e, 'a>, key: &'static str) -> Result<Option<Entry<'e, 'a>>, Error> {
    Ok(table.table()?.get(key).map(|value| Entry { key, value, ..table }))
}

fn required(table: Entry, key: &'static str, label: &str) -> Result<String, Error> {
    match field(table, key)? {
        Some(entry) => entry.string(),
        None => Err(table.error(format!("{label} needs a `{key}`"))),
    }
}

fn check_keys(table: Entry, known: &[&str], label: &str) -> Result<(), Error> {
    let Some(key) = table.table()?.keys().find(|key| !known.contains(&key.get_ref().as_ref()))
    else {
        return Ok(());
    };
    let complaint = unknown("key", key.get_ref(), known.iter().copied());
    Err(table.file.error(key.span(), format!("{label}: {complaint}")))
}

/// Each metavariable of `where`, with its regex.
fn read_constraints(entry: Entry) -> Result<Vec<(String, String)>, Error> {
    let mut constraints = Vec::new();
    for (variable, value) in entry.table()? {
        // ast-grep writes `A = { regex = "..." }`.
        let regex = match value.get_ref().as_table() {
            Some(inner) if inner.len() == 1 => inner.get("regex").unwrap_or(value),
            _ => value,
        };
        let key = variable.get_ref();
        constraints.push((key.to_string(), Entry { key, value: regex, ..entry }.string()?));
    }
    Ok(constraints)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::document::Document;

    #[test]
    fn a_repeated_rule_is_compiled_once() {
        let compiled = CompiledRules::default();
        let first_rule = |text: &str| {
            let file = Document::inline(text);
            let table = file.parse().unwrap();
            let list = Entry { file: &file, key: "rules", value: table.get("rules").unwrap() };
            compiled.read(list).unwrap().remove(0)
        };
        let rule = first_rule("rules = [{ name = 'r', pattern = 'a()', replace = 'b()' }]");
        let same = first_rule("[[rules]]\nreplace = \"b()\"\nname = 'r'\npattern = 'a()'");
        let other = first_rule("rules = [{ name = 'r', pattern = 'a()', replace = 'c()' }]");
        assert!(Arc::ptr_eq(&rule, &same));
        assert!(!Arc::ptr_eq(&rule, &other));
    }
}
