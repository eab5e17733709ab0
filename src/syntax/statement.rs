//! Splits one statement at its keywords and punctuation, and parses the expressions between.

use super::lexer::{code_tokens, top_level};
use super::primary::{find, items};
use super::tree::{Access, Builder, Kind, Tree};
use super::{
    Flags, Statement, StatementId, StatementKind, SyntaxError, Token, TokenKind, cannot_parse,
    error, expression,
};
use crate::text::Span;

type Tokens<'a> = &'a [Token<'a>];
type Parsed = Result<(), SyntaxError>;

pub(super) fn parse(
    text: &str,
    id: StatementId,
    statement: &Statement,
) -> Result<Tree, SyntaxError> {
    let all = code_tokens(text, statement.span())?;
    let tokens = without_keywords(&all, statement);
    let root = root_kind(statement.kind, tokens);
    let mut parser = Parser { text, span: statement.span(), builder: Builder::new(all.len() + 1) };
    parser.builder.open(root, statement.span())?;
    parser.contents(statement.kind, root, tokens)?;
    parser.builder.close();
    Ok(parser.builder.finish(id))
}

/// Leaves the `a in b` of `async for a in b:`.
fn without_keywords<'a>(all: Tokens<'a>, statement: &Statement) -> Tokens<'a> {
    if statement.kind == StatementKind::Simple {
        return all;
    }
    let is_lazy = statement.kind.is_import() && all[0].text == "lazy";
    let keywords = if is_lazy || statement.flags.contains(Flags::ASYNC) { 2 } else { 1 };
    let colons = usize::from(statement.kind.is_header());
    all.get(keywords..all.len() - colons).unwrap_or_default()
}

fn root_kind(statement: StatementKind, tokens: Tokens) -> Kind {
    match statement {
        StatementKind::Simple => assignment_kind(tokens).unwrap_or(Kind::Statement),
        StatementKind::For => Kind::For,
        StatementKind::Def => Kind::Def,
        StatementKind::Class => Kind::Class,
        StatementKind::Import | StatementKind::From => Kind::Import,
        _ => Kind::Statement,
    }
}

fn assignment_kind(tokens: Tokens) -> Option<Kind> {
    top_level(tokens).find_map(|index| match tokens[index].text {
        ":" => Some(Kind::AnnotatedAssign),
        "=" => Some(Kind::Assign),
        _ => is_augmented(&tokens[index]).then_some(Kind::AugmentedAssign),
    })
}

fn unexpected<T>(token: &Token) -> Result<T, SyntaxError> {
    cannot_parse(token.start, token.text)
}

fn expect_nothing(tokens: Tokens) -> Parsed {
    tokens.first().map_or(Ok(()), unexpected)
}

fn is_augmented(token: &Token) -> bool {
    token.kind == TokenKind::Operator
        && token.text.ends_with('=')
        && !matches!(token.text, "=" | "==" | "!=" | "<=" | ">=" | ":=")
}

/// The tokens before the first top-level `separator`, and those after it if there is one.
fn cut<'a>(tokens: Tokens<'a>, separator: &str) -> (Tokens<'a>, Option<Tokens<'a>>) {
    match find(tokens, separator) {
        Some(index) => (&tokens[..index], Some(&tokens[index + 1..])),
        None => (tokens, None),
    }
}

fn split<'a>(tokens: Tokens<'a>, separator: &str) -> Vec<Tokens<'a>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for index in top_level(tokens) {
        if tokens[index].text == separator {
            parts.push(&tokens[start..index]);
            start = index + 1;
        }
    }
    parts.push(&tokens[start..]);
    parts
}

/// If `tokens` start with `open`: what is inside that bracket, and what follows it.
fn bracketed<'a>(tokens: Tokens<'a>, open: &str) -> Option<(Tokens<'a>, Tokens<'a>)> {
    if tokens.first()?.text != open {
        return None;
    }
    let close = top_level(tokens).nth(1)?;
    Some((&tokens[1..close], &tokens[close + 1..]))
}

/// `(a) = 1` is `a = 1`, so that a name's parent is what binds it. `(a, b)` stays as it is.
fn without_parentheses<'a>(mut target: Tokens<'a>) -> Tokens<'a> {
    while let Some((inside @ [first, ..], [])) = bracketed(target, "(")
        && first.text != "*"
        && find(inside, ",").is_none()
    {
        target = inside;
    }
    target
}

/// Drops the star of `except* A`, `*args` or `**options`.
fn without_stars<'a>(tokens: Tokens<'a>) -> Tokens<'a> {
    match tokens {
        [star, rest @ ..] if matches!(star.text, "*" | "**") => rest,
        _ => tokens,
    }
}

struct Parser<'a> {
    text: &'a str,
    span: Span,
    builder: Builder,
}

impl Parser<'_> {
    fn contents(&mut self, statement: StatementKind, root: Kind, tokens: Tokens) -> Parsed {
        use StatementKind::*;
        match statement {
            Else | Try | Finally | Pass | Break | Continue => expect_nothing(tokens),
            Return | Raise | Except if tokens.is_empty() => Ok(()),
            If | Elif | While | Match | Decorator | Return => self.value(tokens),
            Raise => self.one_or_two(tokens, "from"),
            Assert => self.one_or_two(tokens, ","),
            Del => self.target(tokens, Access::Delete),
            Global | Nonlocal => self.declared_names(tokens),
            For => self.for_header(tokens),
            With => self.with_items(tokens),
            Except => self.handler(tokens),
            Case => self.case(tokens),
            Def => self.signature(tokens),
            Class => self.class(tokens),
            TypeAlias => self.type_alias(tokens),
            Import => self.bare_aliases(tokens, Self::module_alias),
            From => self.import_from(tokens),
            Simple => match root {
                Kind::Assign => self.assignment(tokens),
                Kind::AugmentedAssign => self.augmented_assignment(tokens),
                Kind::AnnotatedAssign => self.annotated_assignment(tokens),
                _ => self.value(tokens),
            },
        }
    }

    fn incomplete<T>(&self) -> Result<T, SyntaxError> {
        error(self.span.start, "cannot parse this statement: a part is missing")
    }

    fn span_of(&self, tokens: Tokens) -> Result<Span, SyntaxError> {
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => Ok(Span::new(first.start, last.end())),
            _ => self.incomplete(),
        }
    }

    /// Adds a node that spans `tokens`, and has `children` add what is below it.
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
        if tokens.is_empty() {
            return self.incomplete();
        }
        expression::parse(self.text, tokens, &mut self.builder)
    }

    /// The rest of `assert a, b` or `raise a from b`.
    fn one_or_two(&mut self, tokens: Tokens, separator: &str) -> Parsed {
        let (first, second) = cut(tokens, separator);
        self.value(first)?;
        self.optional_value(second)
    }

    fn optional_value(&mut self, tokens: Option<Tokens>) -> Parsed {
        tokens.map_or(Ok(()), |tokens| self.value(tokens))
    }

    fn target(&mut self, tokens: Tokens, access: Access) -> Parsed {
        let index = self.builder.next();
        self.value(tokens)?;
        self.builder.mark_target(index, access)
    }

    fn name(&mut self, tokens: Tokens, access: Access) -> Parsed {
        match tokens {
            [token] if token.is_name() => self.builder.leaf(Kind::Name, token.span(), access),
            [.., token] => unexpected(token),
            [] => self.incomplete(),
        }
    }

    fn annotation(&mut self, tokens: Tokens) -> Parsed {
        self.group(Kind::Annotation, tokens, |parser| parser.value(tokens))
    }

    fn declared_names(&mut self, tokens: Tokens) -> Parsed {
        for name in split(tokens, ",") {
            self.name(name, Access::Declare)?;
        }
        Ok(())
    }

    fn assignment(&mut self, tokens: Tokens) -> Parsed {
        let mut targets = split(tokens, "=");
        let value = targets.pop().unwrap_or_default();
        for target in targets {
            self.target(without_parentheses(target), Access::Write)?;
        }
        self.value(value)
    }

    fn augmented_assignment(&mut self, tokens: Tokens) -> Parsed {
        let operator = top_level(tokens).find(|&index| is_augmented(&tokens[index])).unwrap_or(0);
        self.target(&tokens[..operator], Access::Update)?;
        self.value(&tokens[operator + 1..])
    }

    fn annotated_assignment(&mut self, tokens: Tokens) -> Parsed {
        let (declaration, value) = cut(tokens, "=");
        let (target, annotation) = cut(declaration, ":");
        self.target(target, if value.is_some() { Access::Write } else { Access::Declare })?;
        self.annotation(annotation.unwrap_or_default())?;
        self.optional_value(value)
    }

    fn for_header(&mut self, tokens: Tokens) -> Parsed {
        let (target, iterable) = cut(tokens, "in");
        self.target(target, Access::Write)?;
        self.value(iterable.unwrap_or_default())
    }

    fn with_items(&mut self, tokens: Tokens) -> Parsed {
        let tokens = match bracketed(tokens, "(") {
            // `with (a as b, c):`
            Some((inside, [])) if cut(inside, "as").1.is_some() => inside,
            _ => tokens,
        };
        self.each_item(tokens, Kind::WithItem, Self::with_item)
    }

    fn with_item(&mut self, tokens: Tokens) -> Parsed {
        let (manager, target) = cut(tokens, "as");
        self.value(manager)?;
        target.map_or(Ok(()), |target| self.target(target, Access::Write))
    }

    /// Adds a node of `kind` for each item between the commas of `tokens`.
    fn each_item(
        &mut self,
        tokens: Tokens,
        kind: Kind,
        children: fn(&mut Self, Tokens) -> Parsed,
    ) -> Parsed {
        for item in items(tokens) {
            self.group(kind, item, |parser| children(parser, item))?;
        }
        Ok(())
    }

    fn handler(&mut self, tokens: Tokens) -> Parsed {
        let (caught, name) = cut(without_stars(tokens), "as");
        self.value(caught)?;
        name.map_or(Ok(()), |name| self.name(name, Access::Write))
    }

    /// A pattern matters only for the names that it reads and captures.
    fn case(&mut self, tokens: Tokens) -> Parsed {
        let (pattern, guard) = cut(tokens, "if");
        for (index, token) in pattern.iter().enumerate() {
            let is_attribute = index > 0 && pattern[index - 1].text == ".";
            if !token.is_name() || is_attribute {
                continue;
            }
            let access = match pattern.get(index + 1).map(|next| next.text) {
                // `case Colour.RED:` or `case Point():`
                Some("." | "(") => Access::Read,
                // The `x` of `case Point(x=0):`
                Some("=") => continue,
                _ if token.text == "_" => continue,
                _ => Access::MaybeWrite,
            };
            self.builder.leaf(Kind::Name, token.span(), access)?;
        }
        self.optional_value(guard)
    }

    /// Parses a defined name and its type parameters, and returns the rest.
    fn definition<'t>(&mut self, tokens: Tokens<'t>) -> Result<Tokens<'t>, SyntaxError> {
        let (name, rest) = tokens.split_at(tokens.len().min(1));
        self.name(name, Access::Write)?;
        let Some((inside, rest)) = bracketed(rest, "[") else {
            return Ok(rest);
        };
        self.group(Kind::TypeParameters, inside, |parser| {
            parser.each_item(inside, Kind::Parameter, Self::parameter)
        })?;
        Ok(rest)
    }

    fn parameter(&mut self, tokens: Tokens) -> Parsed {
        if matches!(tokens, [only] if matches!(only.text, "*" | "/")) {
            return Ok(());
        }
        let (declaration, default) = cut(without_stars(tokens), "=");
        let (name, annotation) = cut(declaration, ":");
        self.name(name, Access::Parameter)?;
        if let Some(annotation) = annotation {
            self.annotation(annotation)?;
        }
        self.optional_value(default)
    }

    fn signature(&mut self, tokens: Tokens) -> Parsed {
        let Some((parameters, rest)) = bracketed(self.definition(tokens)?, "(") else {
            return self.incomplete();
        };
        self.each_item(parameters, Kind::Parameter, Self::parameter)?;
        match rest {
            [] => Ok(()),
            [arrow, returns @ ..] if arrow.text == "->" => self.annotation(returns),
            [other, ..] => unexpected(other),
        }
    }

    fn class(&mut self, tokens: Tokens) -> Parsed {
        let rest = self.definition(tokens)?;
        let Some((arguments, [])) = bracketed(rest, "(") else {
            return expect_nothing(rest);
        };
        for argument in items(arguments) {
            self.class_argument(argument)?;
        }
        Ok(())
    }

    fn class_argument(&mut self, tokens: Tokens) -> Parsed {
        match tokens {
            [label, equals, value @ ..] if equals.text == "=" => {
                self.group(Kind::Keyword, tokens, |parser| {
                    parser.builder.leaf(Kind::Label, label.span(), Access::Read)?;
                    parser.value(value)
                })
            }
            _ => self.value(tokens),
        }
    }

    fn type_alias(&mut self, tokens: Tokens) -> Parsed {
        match self.definition(tokens)? {
            [equals, value @ ..] if equals.text == "=" => self.annotation(value),
            _ => self.incomplete(),
        }
    }

    /// `a` or `a.b.c`, after the `dots` of a relative import.
    fn dotted_label(&mut self, tokens: Tokens, dots: usize) -> Parsed {
        let words = &tokens[dots..];
        let is_in_place = |&(index, token): &(usize, &Token)| {
            let is_last = index + 1 == words.len();
            if index % 2 == 0 { token.is_name() } else { token.text == "." && !is_last }
        };
        match words.iter().enumerate().find(|word| !is_in_place(word)) {
            Some((_, token)) => unexpected(token),
            None => self.builder.leaf(Kind::Label, self.span_of(tokens)?, Access::Read),
        }
    }

    /// Only parentheses allow a comma after the last item.
    fn bare_aliases(&mut self, tokens: Tokens, alias: fn(&mut Self, Tokens) -> Parsed) -> Parsed {
        match tokens.last() {
            None => self.incomplete(),
            Some(last) if last.text == "," => unexpected(last),
            Some(_) => self.each_item(tokens, Kind::Alias, alias),
        }
    }

    fn module_alias(&mut self, tokens: Tokens) -> Parsed {
        let (path, new_name) = cut(tokens, "as");
        self.dotted_label(path, 0)?;
        // `import a.b` binds `a`.
        self.name(new_name.unwrap_or(&path[..1]), Access::Write)
    }

    fn member_alias(&mut self, tokens: Tokens) -> Parsed {
        match cut(tokens, "as").0 {
            [_, second, ..] => unexpected(second),
            _ => self.module_alias(tokens),
        }
    }

    fn import_from(&mut self, tokens: Tokens) -> Parsed {
        let (module, names) = cut(tokens, "import");
        let dots = module.iter().take_while(|token| matches!(token.text, "." | "...")).count();
        self.dotted_label(module, dots)?;
        let names = names.unwrap_or_default();
        if matches!(names, [only] if only.text == "*") {
            return self.group(Kind::Alias, names, |_| Ok(()));
        }
        match bracketed(names, "(") {
            None => self.bare_aliases(names, Self::member_alias),
            Some(([], _)) => self.incomplete(),
            Some((inside, rest)) => {
                self.each_item(inside, Kind::Alias, Self::member_alias)?;
                expect_nothing(rest)
            }
        }
    }
}
