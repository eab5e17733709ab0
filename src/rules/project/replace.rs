//! `pattern = "old($A)"` and `replace = "new($A)"`

use regex::Regex;

use super::Found;
use super::dotted::Dotted;
use crate::fix::{
    Doubts, Fact, Fix, Import, Importer, Layout, NewName, Precedent, Reason, Skip, Spelling,
};
use crate::rules::Context;
use crate::semantic::{Analysis, Answer, is_builtin};
use crate::syntax::{
    FillError, GlobalName, Kind, Match, Node, Pattern, Resolve, StatementId, Template, Version,
};
use crate::text::Edit;

pub struct ReplaceSpec {
    pub pattern: String,
    pub replace: String,
    pub imports: Vec<String>,
    /// Metavariables, and a regex that the text of each must contain a match of.
    pub constraints: Vec<(String, String)>,
    /// Dotted names match by what they resolve to, and are written to suit each file.
    pub resolve: bool,
}

pub(super) struct Replace {
    pattern: Pattern,
    template: Template,
    imports: Vec<Import>,
    constraints: Vec<(String, Regex)>,
    resolves: bool,
}

/// A name in the replacement that is spelt anew for each site.
struct Respelt<'a> {
    written: &'a GlobalName,
    name: NewName<'a>,
    /// The rule's own import for it.
    import: Option<&'a Import>,
}

impl Replace {
    pub fn new(spec: &ReplaceSpec) -> Result<Self, String> {
        let pattern = Pattern::new(&spec.pattern, spec.resolve)
            .map_err(|cause| format!("malformed pattern: {cause}"))?;
        let template = Template::new(&spec.replace)
            .map_err(|cause| format!("malformed replacement: {cause}"))?;
        check_agreement(&pattern, &template)?;
        let mut constraints = Vec::new();
        for (variable, regex) in &spec.constraints {
            constraints.push(constraint(&pattern, variable, regex)?);
        }
        let mut imports = Vec::new();
        for text in &spec.imports {
            let parsed = Import::parse(text);
            imports.extend(parsed.ok_or_else(|| format!("`{text}` is not an import statement"))?);
        }
        Ok(Self { pattern, template, imports, constraints, resolves: spec.resolve })
    }

    pub fn find<'a>(&'a self, context: &Context<'a>) -> Vec<Found> {
        let mut matches = self.pattern.find(context.source, context.analysis);
        matches.retain(|found| self.meets_constraints(found));
        if matches.is_empty() {
            return Vec::new();
        }
        let respelt = self.respelt_names(context.analysis);
        let mut sites = Vec::with_capacity(matches.len());
        for in_statement in matches.chunk_by(|a, b| a.node.root() == b.node.root()) {
            // Looking up from each link of a long chain would take quadratic time.
            let shows_code =
                |node: Node| matches!(node.kind(), Kind::ShownField | Kind::Annotation);
            let may_be_shown = in_statement[0].node.root().subtree().any(shows_code);
            for found in in_statement {
                let outcome = if may_be_shown && found.node.is_source_shown() {
                    Err(Skip::SourceShown.into())
                } else {
                    self.rewrite(context, found, &respelt)
                };
                sites.push(Found { span: found.node.span(), outcome });
            }
        }
        sites
    }

    fn meets_constraints(&self, found: &Match) -> bool {
        self.constraints.iter().all(|(name, regex)| {
            let text = found.capture(name).map(|capture| capture.text(found.node.source()));
            regex.is_match(&text.unwrap_or_default())
        })
    }

    /// Those that have a dot, builtins, and those that `imports` binds. A relative import is taken as it is.
    fn respelt_names<'a>(&'a self, analysis: &Analysis<'a>) -> Vec<Respelt<'a>> {
        let respelt = |written: &'a GlobalName| {
            let words: Vec<_> = written.words.iter().map(String::as_str).collect();
            let import = self.imports.iter().find(|import| import.bound_name() == words[0]);
            let path = match import {
                Some(import) if import.top_package().is_empty() => return None,
                Some(import) => [&import.bound_path()[..], &words[1..]].concat(),
                None if words.len() > 1 || is_builtin(words[0]).is_some() => words,
                None => return None,
            };
            // The file's own way to write the name comes first, and then the rule's.
            let code = written.words.join(".");
            let as_written = import.map(|import| Spelling { import: import.clone(), code });
            let name = NewName::new(analysis, path, None).preferring(as_written);
            Some(Respelt { written, name, import })
        };
        let names = if self.resolves { self.template.global_names() } else { &[] };
        names.iter().filter_map(respelt).collect()
    }

    fn rewrite<'a>(
        &self,
        context: &Context<'a>,
        found: &Match<'a>,
        respelt: &[Respelt<'a>],
    ) -> Result<(Fix, Doubts), Reason> {
        let (analysis, node) = (context.analysis, found.node);
        let old_names: Vec<_> =
            found.resolved.iter().filter_map(|&name| Dotted::of_node(name)).collect();
        let may_import = !self.imports.is_empty() || !respelt.is_empty();
        let precedent = if may_import {
            precedent_of(analysis, found, &old_names)
        } else {
            Precedent::default()
        };
        let mut importer = Importer::new(analysis);
        let mut spellings = Vec::new();
        for Respelt { written, name, .. } in respelt {
            let is_taken = Skip::NameIsTaken.about(&written.words[0]);
            let spelt = importer.spell(name, node, &precedent);
            spellings.push(written.spelt(spelt.map_err(|obstacle| obstacle.reason(is_taken))?));
        }
        let edit = self.template.fill(found, &spellings).map_err(|error| match error {
            FillError::Invalid => Skip::InvalidResult,
            FillError::NeedsBrackets => Skip::LosesLineBreak,
            FillError::NoExpression => Skip::CapturesKeyword,
        })?;
        check_place(context, node, &edit)?;
        self.import_the_rest(&mut importer, node, &precedent, respelt)?;

        let mut doubts = Doubts::default();
        for old in &old_names {
            old.drop_if_unused(analysis, &mut importer);
            if !spellings.iter().any(|edit| edit.text.split('.').next() == Some(old.words[0])) {
                old.doubt_if_patched(analysis, &mut doubts);
            }
        }
        for &keyword in &found.displaced {
            if self.order_may_change(analysis, found, keyword) {
                doubts.note(Fact::AnyOrder, keyword.argument_value());
            }
        }
        Ok((Fix { imports: importer.finish(), ..Fix::new([edit], Layout::Code) }, doubts))
    }

    /// For the names of the replacement that are written as the rule has them.
    fn import_the_rest<'a>(
        &self,
        importer: &mut Importer<'_, 'a>,
        place: Node<'a>,
        precedent: &Precedent<'a>,
        respelt: &[Respelt<'a>],
    ) -> Result<(), Reason> {
        for import in &self.imports {
            if !respelt.iter().any(|name| name.import == Some(import)) {
                let is_taken = Skip::NameIsTaken.about(import.bound_name());
                let required = importer.require(import, place, precedent);
                required.map_err(|obstacle| obstacle.reason(is_taken))?;
            }
        }
        for written in self.template.global_names() {
            let word = &written.words[0];
            let is_respelt = respelt.iter().any(|name| std::ptr::eq(name.written, written));
            if !is_respelt && !self.imports.iter().any(|import| import.bound_name() == word) {
                importer.rely_on(word, place);
            }
        }
        Ok(())
    }

    /// `safe = true` vouches for the order in the pattern, and this keyword stood elsewhere:
    ///
    /// ```text
    /// pattern: move(src=$A, dst=$B)    replace: copy($A, $B)
    /// move(dst=stack.pop(), src=stack.pop())
    /// ```
    fn order_may_change<'a>(
        &self,
        analysis: &Analysis<'a>,
        found: &Match,
        keyword: Node<'a>,
    ) -> bool {
        let position = |argument: Node| self.template.position_of(argument, found);
        let keeps_order = |other: Node| match (position(keyword), position(other)) {
            (Some(own), Some(others)) => (own < others) == (keyword.span() < other.span()),
            _ => false,
        };
        let Some((_, mut crossed)) = keyword.parent().and_then(Node::as_call) else {
            return false;
        };
        crossed.retain(|&other| other != keyword && !keeps_order(other));
        crossed.iter().any(|other| {
            let (own, others) = (keyword.argument_value(), other.argument_value());
            analysis.mutation.order_may_matter(&[own], others) != Answer::No
        })
    }
}

/// The first import that a name of the pattern itself goes through, as opposed to captured code.
fn precedent_of<'a>(
    analysis: &Analysis<'a>,
    found: &Match<'a>,
    resolved: &[Dotted<'a>],
) -> Precedent<'a> {
    let of_resolved = resolved.iter().map(|old| old.precedent(analysis));
    let of_spelt =
        found.own_names().into_iter().map(|name| Precedent::of(analysis, &[name.text()], name));
    of_resolved.chain(of_spelt).find(Precedent::is_known).unwrap_or_default()
}

impl<'a> Resolve<'a> for Analysis<'a> {
    fn is(&self, node: Node<'a>, path: &[String]) -> bool {
        // An alias is one word. A longer name ends in the path's own last word.
        let ends_otherwise = node
            .as_attribute()
            .is_some_and(|(_, word)| path.last().is_none_or(|last| last != word));
        if ends_otherwise {
            return false;
        }
        let Some(words) = node.dotted_words() else { return false };
        let origins = self.origins.of_name(words[0], node);
        let leads_there = |start: &[&'a str]| {
            let names = self.origins.through_re_exports(&[start, &words[1..]].concat());
            names.iter().any(|name| {
                name == path || name.strip_prefix(&["builtins"]).is_some_and(|rest| rest == path)
            })
        };
        !origins.is_mixed && origins.all.iter().any(|origin| leads_there(&origin.path))
    }

    fn statements_naming(&self, word: &'a str) -> Vec<StatementId> {
        self.names.statements_naming(word)
    }
}

/// Turns away an edit that is valid by itself, but not at `site`.
fn check_place(context: &Context, site: Node, edit: &Edit) -> Result<(), Skip> {
    let is_fragile =
        context.settings.target < Version(12) && edit.text.contains(['"', '\'', '\\', '#', '\n']);
    if (is_fragile || edit.text.starts_with('{')) && site.is_in_field() {
        return Err(Skip::InvalidInFString);
    }
    if edit.text == context.source.text()[edit.span] {
        return Err(Skip::SameAsMatch);
    }
    Ok(())
}

fn check_agreement(pattern: &Pattern, template: &Template) -> Result<(), String> {
    if pattern.is_expression() && !template.is_expression() {
        return Err("the pattern is an expression, so the replacement must be one too".to_owned());
    }
    let is_bound = |used: &str| pattern.variables().iter().any(|bound| bound == used);
    match template.variables().find(|used| !is_bound(used)) {
        Some(unbound) => Err(format!(
            "the replacement uses the metavariable `{unbound}`, which the pattern does not bind"
        )),
        None => Ok(()),
    }
}

/// One entry of `where`.
fn constraint(pattern: &Pattern, variable: &str, regex: &str) -> Result<(String, Regex), String> {
    let name = variable.trim_start_matches('$');
    if !pattern.variables().iter().any(|bound| bound.trim_start_matches('$') == name) {
        return Err(format!(
            "`where` names the metavariable `${name}`, which the pattern does not bind"
        ));
    }
    let regex = Regex::new(regex).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default();
        format!("the regex for `${name}` is invalid: {cause}")
    })?;
    Ok((name.to_owned(), regex))
}
