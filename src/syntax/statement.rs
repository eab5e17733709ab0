//! Splits one statement at its keywords and punctuation, and parses the expressions between.

use super::lexer::{code_tokens, top_level};
use super::shape::{self, cannot_parse};
use super::tree::{Access, Builder, Kind, Tree};
use super::{Flags, Statement, StatementId, StatementKind, SyntaxError, Token, TokenKind, error};
use crate::text::Span;

type Tokens<'a> = &'a [Token<'a>];
type Parsed = Result<(), SyntaxError>;

pub(super) fn parse(
    text: &str,
    id: StatementId,
    statement: &Statement,
) -> Result<Tree, SyntaxError> {
    use StatementKind::*;
    let all = code_tokens(text, statement.span)?;
    let is_lazy = statement.kind.is_import() && all[0].text == "lazy";
    let keywords = usize::from(statement.kind != Simple)
        + usize::from(statement.flags.contains(Flags::ASYNC) || is_lazy);
    let tokens =
        all.get(keywords..all.len() - usize::from(statement.kind.is_header())).unwrap_or_default();
    let mut parser = Parser { text, span: statement.span, builder: Builder::new(all.len() + 1) };
    let root = match statement.kind {
        Simple => simple_kind(tokens),
        For => Kind::For,
        Def => Kind::Def,
        Class => Kind::Class,
        Import | From => Kind::Import,
        _ => Kind::Statement,
    };
    parser.builder.open(root, statement.span)?;
    match statement.kind {
        Else | Try | Finally | Pass | Break | Continue => {
            tokens.first().map_or(Ok(()), cannot_parse)?
        }
        Return | Raise if tokens.is_empty() => {}
        If | Elif | While | Match | Decorator | Return => parser.value(tokens)?,
        Raise => parser.one_or_two(tokens, "from")?,
        Assert => parser.one_or_two(tokens, ",")?,
        Del => parser.target(tokens, Access::Delete)?,
        Global | Nonlocal => split(tokens, ",")
            .into_iter()
            .try_for_each(|part| parser.name(part, Access::Declare))?,
        For => parser.for_header(tokens)?,
        With => parser.with_items(tokens)?,
        Except => parser.handler(tokens)?,
        Case => parser.case(tokens)?,
        Def => parser.signature(tokens)?,
        Class => parser.class(tokens)?,
        TypeAlias => parser.type_alias(tokens)?,
        Import => parser.aliases(tokens)?,
        From => parser.import_from(tokens)?,
        Simple => parser.simple(root, tokens)?,
    }
    parser.builder.close();
    Ok(parser.builder.finish(id))
}

fn simple_kind(tokens: Tokens) -> Kind {
    let kind_of = |index: usize| match tokens[index].text {
        ":" => Some(Kind::AnnotatedAssign),
        "=" => Some(Kind::Assign),
        _ => is_augmented(&tokens[index]).then_some(Kind::AugmentedAssign),
    };
    top_level(tokens).find_map(kind_of).unwrap_or(Kind::Statement)
}

fn is_augmented(token: &Token) -> bool {
    token.kind == TokenKind::Operator
        && token.text.ends_with('=')
        && !matches!(token.text, "=" | "==" | "!=" | "<=" | ">=" | ":=")
}

/// The tokens before the first top-level `separator`, and those after it if there is one.
fn cut<'a>(tokens: Tokens<'a>, separator: &str) -> (Tokens<'a>, Option<Tokens<'a>>) {
    match top_level(tokens).find(|&index| tokens[index].text == separator) {
        Some(index) => (&tokens[..index], Some(&tokens[index + 1..])),
        None => (tokens, None),
    }
}

fn split<'a>(tokens: Tokens<'a>, separator: &str) -> Vec<Tokens<'a>> {
    let mut start = 0;
    let ends =
        top_level(tokens).filter(|&index| tokens[index].text == separator).chain([tokens.len()]);
    ends.map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end]).collect()
}

/// Splits at commas, allowing a trailing one.
fn items<'a>(tokens: Tokens<'a>) -> Vec<Tokens<'a>> {
    let mut parts = split(tokens, ",");
    parts.pop_if(|part| part.is_empty());
    parts
}

/// If `tokens` start with `open`: what is inside that bracket, and what follows it.
fn bracketed<'a>(tokens: Tokens<'a>, open: &str) -> Option<(Tokens<'a>, Tokens<'a>)> {
    let close = top_level(tokens).nth(1).filter(|_| tokens[0].text == open)?;
    Some((&tokens[1..close], &tokens[close + 1..]))
}

struct Parser<'a> {
    text: &'a str,
    span: Span,
    builder: Builder,
}

impl Parser<'_> {
    fn incomplete<T>(&self) -> Result<T, SyntaxError> {
        error(self.span.start, "cannot parse this statement: a part is missing")
    }

    fn span_of(&self, tokens: Tokens) -> Result<Span, SyntaxError> {
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => Ok(Span::new(first.start, last.end())),
            _ => self.incomplete(),
        }
    }

    fn group(
        &mut self,
        kind: Kind,
        tokens: Tokens,
        children: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        self.builder.open(kind, self.span_of(tokens)?)?;
        children(self)?;
        self.builder.close();
        Ok(())
    }

    fn value(&mut self, tokens: Tokens) -> Parsed {
        self.span_of(tokens)?;
        shape::expression(self.text, tokens, &mut self.builder)
    }

    /// The rest of `assert a, b` or `raise a from b`.
    fn one_or_two(&mut self, tokens: Tokens, separator: &str) -> Parsed {
        let (first, second) = cut(tokens, separator);
        self.value(first)?;
        second.map_or(Ok(()), |second| self.value(second))
    }

    fn target(&mut self, tokens: Tokens, access: Access) -> Parsed {
        let index = self.builder.next();
        self.value(tokens)?;
        self.builder.mark_target(index, access)
    }

    fn name(&mut self, tokens: Tokens, access: Access) -> Parsed {
        match tokens {
            [token] if token.is_name() => self.builder.leaf(Kind::Name, token.span(), access),
            [.., token] => cannot_parse(token),
            [] => self.incomplete(),
        }
    }

    fn annotation(&mut self, tokens: Tokens) -> Parsed {
        self.group(Kind::Annotation, tokens, |parser| parser.value(tokens))
    }

    fn simple(&mut self, kind: Kind, tokens: Tokens) -> Parsed {
        match kind {
            Kind::Assign => {
                let mut parts = split(tokens, "=");
                let value = parts.pop().unwrap_or_default();
                parts.into_iter().try_for_each(|part| self.target(part, Access::Write))?;
                self.value(value)
            }
            Kind::AugmentedAssign => {
                let operator =
                    top_level(tokens).find(|&index| is_augmented(&tokens[index])).unwrap_or(0);
                self.target(&tokens[..operator], Access::Update)?;
                self.value(&tokens[operator + 1..])
            }
            Kind::AnnotatedAssign => {
                let (declaration, value) = cut(tokens, "=");
                let (target, annotation) = cut(declaration, ":");
                self.target(target, if value.is_some() { Access::Write } else { Access::Declare })?;
                self.annotation(annotation.unwrap_or_default())?;
                value.map_or(Ok(()), |value| self.value(value))
            }
            _ => self.value(tokens),
        }
    }

    fn for_header(&mut self, tokens: Tokens) -> Parsed {
        let (target, iterable) = cut(tokens, "in");
        self.target(target, Access::Write)?;
        self.value(iterable.unwrap_or_default())
    }

    fn with_items(&mut self, tokens: Tokens) -> Parsed {
        let tokens = match bracketed(tokens, "(") {
            Some((inside, [])) if cut(inside, "as").1.is_some() => inside,
            _ => tokens,
        };
        items(tokens).into_iter().try_for_each(|item| {
            let (manager, target) = cut(item, "as");
            self.group(Kind::WithItem, item, |parser| {
                parser.value(manager)?;
                target.map_or(Ok(()), |target| parser.target(target, Access::Write))
            })
        })
    }

    fn handler(&mut self, tokens: Tokens) -> Parsed {
        let Some(first) = tokens.first() else {
            return Ok(());
        };
        let (caught, name) = cut(&tokens[usize::from(first.text == "*")..], "as");
        self.value(caught)?;
        name.map_or(Ok(()), |name| self.name(name, Access::Write))
    }

    /// A pattern matters only for the names that it reads and captures.
    fn case(&mut self, tokens: Tokens) -> Parsed {
        let (pattern, guard) = cut(tokens, "if");
        for (index, token) in pattern.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let is_attribute = index > 0 && pattern[index - 1].text == ".";
            match pattern.get(index + 1).map(|next| next.text) {
                _ if is_attribute => {}
                Some("." | "(") => self.builder.leaf(Kind::Name, token.span(), Access::Read)?,
                next if next == Some("=") || token.text == "_" => {}
                _ => self.builder.leaf(Kind::Name, token.span(), Access::MaybeWrite)?,
            }
        }
        guard.map_or(Ok(()), |guard| self.value(guard))
    }

    /// Parses a defined name and its type parameters, and returns the rest.
    fn definition<'t>(&mut self, tokens: Tokens<'t>) -> Result<Tokens<'t>, SyntaxError> {
        let (name, rest) = tokens.split_at(tokens.len().min(1));
        self.name(name, Access::Write)?;
        let Some((inside, rest)) = bracketed(rest, "[") else {
            return Ok(rest);
        };
        self.group(Kind::TypeParameters, inside, |parser| {
            items(inside).into_iter().try_for_each(|item| parser.parameter(item))
        })?;
        Ok(rest)
    }

    fn parameter(&mut self, tokens: Tokens) -> Parsed {
        self.group(Kind::Parameter, tokens, |parser| {
            if matches!(tokens, [only] if matches!(only.text, "*" | "/")) {
                return Ok(());
            }
            let (declaration, default) =
                cut(&tokens[usize::from(matches!(tokens[0].text, "*" | "**"))..], "=");
            let (name, annotation) = cut(declaration, ":");
            parser.name(name, Access::Parameter)?;
            annotation.map_or(Ok(()), |annotation| parser.annotation(annotation))?;
            default.map_or(Ok(()), |default| parser.value(default))
        })
    }

    fn signature(&mut self, tokens: Tokens) -> Parsed {
        let Some((parameters, rest)) = bracketed(self.definition(tokens)?, "(") else {
            return self.incomplete();
        };
        items(parameters).into_iter().try_for_each(|item| self.parameter(item))?;
        match rest {
            [] => Ok(()),
            [arrow, returns @ ..] if arrow.text == "->" => self.annotation(returns),
            [other, ..] => cannot_parse(other),
        }
    }

    fn class(&mut self, tokens: Tokens) -> Parsed {
        let rest = self.definition(tokens)?;
        let Some((arguments, [])) = bracketed(rest, "(") else {
            return rest.first().map_or(Ok(()), cannot_parse);
        };
        items(arguments).into_iter().try_for_each(|item| match item {
            [label, equals, value @ ..] if equals.text == "=" => {
                self.group(Kind::Keyword, item, |parser| {
                    parser.builder.leaf(Kind::Label, label.span(), Access::Read)?;
                    parser.value(value)
                })
            }
            _ => self.value(item),
        })
    }

    fn type_alias(&mut self, tokens: Tokens) -> Parsed {
        match self.definition(tokens)? {
            [equals, value @ ..] if equals.text == "=" => self.annotation(value),
            _ => self.incomplete(),
        }
    }

    fn dotted_label(&mut self, tokens: Tokens) -> Parsed {
        match tokens.iter().find(|token| !token.is_name() && !matches!(token.text, "." | "...")) {
            Some(token) => cannot_parse(token),
            None => self.builder.leaf(Kind::Label, self.span_of(tokens)?, Access::Read),
        }
    }

    fn aliases(&mut self, tokens: Tokens) -> Parsed {
        self.span_of(tokens)?;
        items(tokens).into_iter().try_for_each(|item| {
            self.group(Kind::Alias, item, |parser| {
                if item[0].text == "*" {
                    return Ok(());
                }
                let (path, name) = cut(item, "as");
                parser.dotted_label(path)?;
                parser.name(name.unwrap_or(&path[..1]), Access::Write)
            })
        })
    }

    fn import_from(&mut self, tokens: Tokens) -> Parsed {
        let (module, names) = cut(tokens, "import");
        self.dotted_label(module)?;
        let names = names.unwrap_or_default();
        self.aliases(bracketed(names, "(").map_or(names, |(inside, _)| inside))
    }
}
