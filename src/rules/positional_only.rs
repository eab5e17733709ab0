//! `def f(__x, y)` to `def f(x, /, y)`.

use std::collections::BTreeSet;

use memchr::memchr;
use memchr::memmem::Finder;

use super::Context;
use crate::fix::{Doubt, Doubts, Fact, Fix, Layout, Reason, Site, Skip, Verdict};
use crate::semantic::{Answer, NameUse};
use crate::syntax::{
    Kind, Node, ParameterKind, StatementKind, TokenKind, is_keyword, is_word_char, tokens,
};
use crate::text::{Edit, Span};

pub fn check(context: &Context) -> Vec<Site> {
    let source = context.source;
    let underscores = Finder::new("__");
    let has_private_word = |&id: &usize| {
        let header = &source.text()[source[id].span()];
        let Some(bracket) = memchr(b'(', header.as_bytes()) else { return false };
        let signature = &header[bracket..];
        underscores.find(signature.as_bytes()).is_some()
            && signature.split(|c| !is_word_char(c)).any(is_private)
    };
    let headers = source.candidates(
        source.all().filter(|&id| source[id].kind == StatementKind::Def).filter(has_private_word),
    );
    let site = |function| {
        let signature = Signature::read(context, function)?;
        let span = signature.private.first()?.span().join(signature.private.last()?.span());
        let message =
            "use `/` instead of the `__` prefix for positional-only parameters".to_owned();
        Some(Site { span, message, verdict: Verdict::of(signature.rewrite(context)) })
    };
    headers.filter_map(site).collect()
}

fn is_private(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

fn new_name_of(name: Node<'_>) -> &str {
    name.text().trim_start_matches('_')
}

struct Signature<'a> {
    function: Node<'a>,
    /// The name of a `self` or `cls` that has no prefix itself.
    receiver: Option<Node<'a>>,
    /// The names of the leading run of `__x` parameters.
    private: Vec<Node<'a>>,
}

impl<'a> Signature<'a> {
    fn read(context: &Context<'a>, function: Node<'a>) -> Option<Self> {
        if !function.is(Kind::Def)
            || function
                .parameters()
                .any(|parameter| parameter.parameter_kind() == ParameterKind::Slash)
        {
            return None;
        }
        let named = function
            .parameters()
            .take_while(|parameter| parameter.parameter_kind() == ParameterKind::Named);
        let mut names = named.filter_map(|parameter| parameter.bound_name()).peekable();
        let receiver = names.next_if(|name| {
            !is_private(name.text()) && context.analysis.classes.has_receiver(function)
        });
        Some(Self {
            function,
            receiver,
            private: names.take_while(|name| is_private(name.text())).collect(),
        })
    }

    fn rewrite(&self, context: &Context<'a>) -> Result<(Fix, Doubts), Reason> {
        let analysis = context.analysis;
        let mut doubts = self.check_callers(context)?;
        for decorator in
            context.source.decorators(self.function.statement()).chain(self.wrappers(context))
        {
            if !analysis.classes.is_harmless_decorator(decorator) {
                doubts.note(Fact::PlainDecorator, decorator);
            }
        }
        let mut edits: Vec<_> =
            self.private.iter().flat_map(|&name| self.renaming(context, name)).collect();
        edits.extend(self.slash(context));
        edits.sort();
        // A repeated parameter, which only the compiler rejects, would be renamed twice.
        edits.dedup();
        let introduced = self.private.iter().map(|name| new_name_of(*name).to_owned()).collect();
        Ok((Fix { introduced, ..Fix::new(edits, Layout::Code) }, doubts))
    }

    /// The `wrap` of `f = wrap(f)`, which is a decorator by another spelling.
    fn wrappers(&self, context: &Context<'a>) -> Vec<Node<'a>> {
        let scopes = &context.analysis.scopes;
        let Some(name) = self.function.bound_name() else { return Vec::new() };
        let variable = scopes.variable(name);
        let values =
            scopes.writes(&variable).iter().filter_map(|write| write.parent()?.assigned_value());
        values.filter_map(|value| value.bare().as_call()).map(|(wrapper, _)| wrapper).collect()
    }

    fn check_callers(&self, context: &Context<'a>) -> Result<Doubts, Reason> {
        let (analysis, id) = (context.analysis, self.function.statement());
        let own_name = analysis.source.defined_name(id).unwrap_or_default();
        let is_called_through_class = matches!(own_name, "__init__" | "__new__" | "__call__");
        let class = if is_called_through_class { context.source[id].scope() } else { None };
        let mut uses = Vec::new();
        for name in &self.private {
            for spelling in
                [name.text().to_owned(), analysis.source.mangle(name.text(), Some(id)).into_owned()]
            {
                uses.extend([NameUse::Keyword(spelling.clone()), NameUse::Quoted(spelling)]);
            }
        }
        uses.extend(self.receiver.map(|name| NameUse::KeywordOf {
            name: name.text().to_owned(),
            function: own_name.to_owned(),
        }));
        uses.push(NameUse::Inspected(
            class
                .and_then(|class| analysis.source.defined_name(class))
                .unwrap_or(own_name)
                .to_owned(),
        ));
        let mut doubts = Doubts::default();
        for name_use in &uses {
            let answer = analysis.index.occurs(name_use);
            match name_use {
                _ if answer == Answer::No => {}
                _ if answer == Answer::Unknown => {
                    return Err(Skip::UnreadableCaller.into());
                }
                NameUse::Keyword(name) | NameUse::KeywordOf { name, .. } => {
                    return Err(Skip::PassedByKeyword.about(name));
                }
                NameUse::Quoted(name) => {
                    doubts.add(Doubt::about_text(Fact::NoUnpackedKeyword, name))
                }
                NameUse::Inspected(name) => doubts.add(Doubt::about_text(Fact::NotInspected, name)),
            }
        }
        if let Some(receiver) = self.receiver
            && analysis.index.is_keyword_in_file(receiver.text())
        {
            doubts.add(Doubt::about_text(Fact::ReceiverByPosition, receiver.text()));
        }
        if analysis.index.may_be_inspected_in_file(own_name) {
            doubts.add(Doubt::about_text(Fact::NotInspected, own_name));
        }
        Ok(doubts)
    }

    /// The edits that drop the prefix; none where the new name would collide, be invalid or be seen.
    fn renaming(&self, context: &Context<'a>, name: Node<'a>) -> Vec<Edit> {
        let (source, analysis, id) = (context.source, context.analysis, self.function.statement());
        let new_name = new_name_of(name);
        let variable = analysis.scopes.variable(name);
        let uses = analysis.scopes.occurrences(&variable);
        let is_valid = new_name.starts_with(char::is_alphabetic) && !is_keyword(new_name);
        let is_seen = || {
            uses.iter().any(|name| name.is_source_shown())
                || analysis.reflection.is_read_by_name_within(id) != Answer::No
        };
        // `def __x()` and `import __x` give the name to something else as well.
        let is_only_a_variable = |name: &Node| {
            name.parent().is_none_or(|parent| {
                !matches!(parent.kind(), Kind::Def | Kind::Class | Kind::Alias)
            })
        };
        // Any other variable that has, or may be given, the new name.
        let collides = || {
            let words = source.text()[source.extent(id)].split(|c| !is_word_char(c));
            let spellings: BTreeSet<_> = words
                .filter(|&word| {
                    word == new_name
                        || (is_private(word) && word.trim_start_matches('_') == new_name)
                })
                .collect();
            let mentions = spellings
                .into_iter()
                .flat_map(|spelling| source.mentions(spelling, analysis.source.statements_of(id)));
            let names = mentions.filter_map(|mention| source.node_at(mention, Kind::Name));
            let mut in_body = names.filter(|&other| {
                analysis.scopes.scope_of(other) != source[id].scope() || other.statement() != id
            });
            in_body.any(|other| {
                other.text() != name.text() && analysis.scopes.variable(other) != variable
            })
        };
        // A path fix in the body may have to call `str`.
        let is_reserved = new_name == "str";
        if !is_valid
            || is_reserved
            || !uses.iter().all(is_only_a_variable)
            || collides()
            || is_seen()
        {
            return Vec::new();
        }
        uses.iter().map(|name| Edit::replace(name.span(), new_name)).collect()
    }

    /// In a signature with one parameter a line, the `/` gets its own line and comments stay put.
    fn slash(&self, context: &Context<'a>) -> Vec<Edit> {
        let source = context.source;
        let Some(last) = self.private.last().and_then(|name| name.parent()) else {
            return Vec::new();
        };
        let end = last.span().end;
        let following =
            tokens(source.text(), Span::new(end, self.function.span().end)).unwrap_or_default();
        let has_comma = following.first().is_some_and(|token| token.text == ",");
        let line = source.line(end);
        let ends_line = following
            .get(usize::from(has_comma))
            .is_some_and(|next| next.kind == TokenKind::Comment || next.start > line.end);
        let starts_line = source.starts_line(last.span().start);
        let is_comma_on_line = following
            .iter()
            .find(|token| token.kind != TokenKind::Comment)
            .is_none_or(|next| next.text != "," || next.start < line.end);
        let is_alone =
            starts_line && ends_line && is_comma_on_line && !source.text()[line].ends_with('\\');
        let has_comment = following
            .get(usize::from(has_comma))
            .is_some_and(|next| next.kind == TokenKind::Comment);
        if !is_alone || !(has_comma || has_comment || self.function.parameters().count() > 1) {
            return vec![Edit::insert(end, ", /")];
        }
        let own_line =
            format!("{}{}/,", source.newline(end), source.indentation(last.span().start));
        match has_comma {
            true => vec![Edit::insert(line.end, own_line)],
            false if line.end == end => vec![Edit::insert(end, format!(",{own_line}"))],
            false => vec![Edit::insert(end, ","), Edit::insert(line.end, own_line)],
        }
    }
}
