//! A name for the values of a dict, made from the dict's own.

use rustc_hash::FxHashSet;

use crate::fix::{Reason, Skip};
use crate::rules::Context;
use crate::semantic::{Answer, is_builtin};
use crate::syntax::{Kind, Node, StatementId, is_keyword};

/// Last words that name the container, and say nothing of what it holds.
const CONTAINER_WORDS: [&str; 6] = ["dict", "map", "mapping", "table", "cache", "lookup"];

const LONGEST_NAME: usize = 20;

/// Remembers its choices, since the fixes of one round do not see each other's names.
#[derive(Default)]
pub(super) struct Namer {
    /// Each with the outermost function that it is used in.
    chosen: FxHashSet<(Option<StatementId>, String)>,
}

impl Namer {
    pub fn name_for_value<'a>(
        &mut self,
        context: &Context<'a>,
        dict: Node<'a>,
        key: Node<'a>,
    ) -> Result<String, Reason> {
        let source = context.source;
        let scopes = source.scopes_from(source[key.statement()].scope());
        let function = scopes.filter(|&id| !source.is_class(Some(id))).last();
        for name in candidates(dict.last_word().unwrap_or_default(), key.text()) {
            if is_free(context, &name, function, key)
                && self.chosen.insert((function, name.clone()))
            {
                return Ok(name);
            }
        }
        Err(Skip::NoNameForValue.into())
    }
}

/// The best first.
fn candidates(dict: &str, key: &str) -> Vec<String> {
    let dict = dict.trim_matches('_').to_lowercase();
    let key = key.trim_matches('_');
    let stem = ["_key", "_name", "_id"].iter().find_map(|end| key.strip_suffix(end)).unwrap_or(key);
    let mut names = Vec::from_iter(word_for_value(&dict).map(shortened));
    if key == "k" {
        names.push("v".to_owned());
    }
    names.push("value".to_owned());
    if stem != "key" && stem.len() > 1 {
        names.push(format!("{stem}_value"));
    }
    names.extend(["val".to_owned(), format!("{dict}_value")]);
    names
}

/// `option` for `pre_grad_fusion_option`.
fn shortened(name: String) -> String {
    match name.rsplit_once('_') {
        Some((_, last)) if name.len() > LONGEST_NAME => last.to_owned(),
        _ => name,
    }
}

/// `size` for `sizes`, `sizes_by_name`, `name_to_size` and `size_map`.
fn word_for_value(dict: &str) -> Option<String> {
    let (holds, is_container) = match dict.rsplit_once('_') {
        Some((start, last)) if CONTAINER_WORDS.contains(&last) => (start, true),
        _ => (dict, false),
    };
    if let Some((_, value)) = holds.rsplit_once("_to_") {
        return Some(value.to_owned());
    }
    if let Some((values, _)) = holds.split_once("_by_") {
        // Each key may well have several.
        return Some(values.to_owned());
    }
    singular(holds).or_else(|| is_container.then(|| format!("{holds}_value")))
}

/// `None` unless the word is plainly a plural.
fn singular(word: &str) -> Option<String> {
    // No plurals, or ones whose singular takes a dictionary to find.
    const UNCLEAR: [&str; 15] = [
        "ss", "us", "is", "as", "kwargs", "series", "ics", "news", "okies", "ovies", "aves",
        "lves", "oes", "yses", "trices",
    ];
    if word.len() < 4 || UNCLEAR.iter().any(|end| word.ends_with(end)) {
        return None;
    }
    if let Some(stem) = word.strip_suffix("ies") {
        return Some(format!("{stem}y"));
    }
    if let Some(stem) =
        word.strip_suffix("ices").filter(|stem| stem.ends_with("ind") || stem.ends_with("vert"))
    {
        return Some(format!("{stem}ex"));
    }
    let loses_es = ["sses", "shes", "tches", "nches", "xes", "iases", "tuses", "buses"];
    let ending = if loses_es.iter().any(|end| word.ends_with(end)) { "es" } else { "s" };
    word.strip_suffix(ending).map(str::to_owned)
}

/// Whether a new variable in `function`, or else in the module, would hide or replace nothing.
fn is_free<'a>(
    context: &Context<'a>,
    name: &str,
    function: Option<StatementId>,
    place: Node<'a>,
) -> bool {
    let (source, analysis) = (context.source, context.analysis);
    if !name.starts_with(char::is_alphabetic) || is_keyword(name) || is_builtin(name).is_some() {
        return false;
    }
    let nearby = function.map_or(source.all(), |id| source.statements_of(id));
    let mut mentions = source.mentions(name, nearby).into_iter();
    if mentions.any(|it| source.node_at(it, Kind::Name).is_some()) {
        return false;
    }
    if !analysis.scopes.writes(&analysis.scopes.lookup(name, place)).is_empty() {
        return false;
    }
    function.is_some()
        || (!analysis.names.may_come_from_star(name, "")
            && analysis.index.is_read_elsewhere(name) != Answer::Yes)
}

#[cfg(test)]
mod tests {
    use super::candidates;

    #[test]
    fn the_first_choice_says_what_the_dict_holds() {
        for (dict, key, expected) in [
            ("sizes", "name", "size"),
            ("_ENTRIES", "key", "entry"),
            ("classes", "key", "class"),
            ("caches", "key", "cache"),
            ("indices", "key", "index"),
            ("prices", "key", "price"),
            ("name_to_buffer", "name", "buffer"),
            ("rows_by_day", "day", "rows"),
            ("state_dict", "key", "state_value"),
            ("pre_grad_fusion_options", "name", "option"),
            ("cookies", "name", "value"),
            ("status", "key", "value"),
            ("kwargs", "k", "v"),
        ] {
            assert_eq!(candidates(dict, key)[0], expected);
        }
    }
}
