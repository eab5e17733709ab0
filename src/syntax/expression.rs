//! Parses an expression. Atoms, calls, attributes and plain brackets are read here, and whatever has
//! an operator or a keyword goes to the grammar as a shape.

use super::keywords::is_constant;
use super::lexer::code_tokens;
use super::tree::{Access, Builder, Kind};
use super::{
    SyntaxError, Token, TokenKind, cannot_parse, error, filling, limits, primary, strings,
};
use crate::text::Span;

type Tokens<'a> = &'a [Token<'a>];
type Parsed = Result<(), SyntaxError>;

/// Parses `tokens`, which are not empty, and adds the result to `builder`.
pub(super) fn parse(text: &str, tokens: Tokens, builder: &mut Builder) -> Parsed {
    if tokens.len() > limits::EXPRESSION_TOKENS {
        let message = format!("this expression has more than {} tokens", limits::EXPRESSION_TOKENS);
        return error(tokens[0].start, message);
    }
    if primary::length(tokens) == Some(tokens.len()) {
        Reader { text, builder }.primary(tokens)
    } else {
        filling::parse(text, tokens, builder)
    }
}

fn span_of(tokens: Tokens) -> Span {
    Span::new(tokens[0].start, tokens[tokens.len() - 1].end())
}

struct Reader<'a> {
    text: &'a str,
    builder: &'a mut Builder,
}

impl Reader<'_> {
    /// The last trailer makes the outermost node. These are loops, because a chain may be very long.
    fn primary(&mut self, tokens: Tokens) -> Parsed {
        let mut head = tokens;
        while let Some((before, trailer)) = primary::split_last_trailer(head)
            && let Some(kind) = primary::kind_of_trailer(trailer)
        {
            self.builder.open(kind, span_of(head))?;
            head = before;
        }
        if primary::atom_length(head) == Some(head.len()) {
            self.atom(head)?;
        } else {
            filling::parse(self.text, head, self.builder)?;
        }
        let mut rest = &tokens[head.len()..];
        while let Some(trailer) = primary::first_trailer(rest) {
            self.trailer(trailer)?;
            self.builder.close();
            rest = &rest[trailer.len()..];
        }
        Ok(())
    }

    fn atom(&mut self, tokens: Tokens) -> Parsed {
        let first = &tokens[0];
        match first.kind {
            TokenKind::String => self.string(tokens),
            TokenKind::Open => self.display(tokens),
            _ => self.builder.leaf(operand_kind(first), first.span(), Access::Read),
        }
    }

    fn trailer(&mut self, tokens: Tokens) -> Parsed {
        let (first, contents) = (&tokens[0], primary::inside(tokens));
        match first.text {
            "." => self.builder.leaf(Kind::Label, tokens[1].span(), Access::Read),
            "(" => primary::items(contents).try_for_each(|item| self.argument(item, first)),
            _ if contents.is_empty() => cannot_parse(first.start, first.text),
            _ => primary::items(contents).try_for_each(|item| self.value(item, first)),
        }
    }

    fn display(&mut self, tokens: Tokens) -> Parsed {
        let Some(kind) = primary::kind_of_display(tokens) else {
            return filling::parse(self.text, tokens, self.builder);
        };
        self.builder.open(kind, span_of(tokens))?;
        for item in primary::items(primary::inside(tokens)) {
            if kind == Kind::Dict {
                self.entry(item, &tokens[0])?;
            } else {
                self.value(item, &tokens[0])?;
            }
        }
        self.builder.close();
        Ok(())
    }

    /// If there is no value, the error is reported at `near`.
    fn value(&mut self, tokens: Tokens, near: &Token) -> Parsed {
        if tokens.is_empty() {
            return cannot_parse(near.start, near.text);
        }
        parse(self.text, tokens, self.builder)
    }

    fn argument(&mut self, tokens: Tokens, bracket: &Token) -> Parsed {
        match tokens {
            [label, equals, value @ ..] if equals.text == "=" && label.is_name() => {
                self.builder.open(Kind::Keyword, span_of(tokens))?;
                self.builder.leaf(Kind::Label, label.span(), Access::Read)?;
                self.value(value, equals)?;
                self.builder.close();
                Ok(())
            }
            _ => self.value(tokens, bracket),
        }
    }

    /// `key: value` or `**mapping`
    fn entry(&mut self, tokens: Tokens, brace: &Token) -> Parsed {
        let first = tokens.first().unwrap_or(brace);
        if first.text == "**" {
            return self.value(tokens, brace);
        }
        let Some(colon) = primary::find(tokens, ":") else {
            return cannot_parse(first.start, first.text);
        };
        self.builder.open(Kind::Pair, span_of(tokens))?;
        self.value(&tokens[..colon], &tokens[colon])?;
        self.value(&tokens[colon + 1..], &tokens[colon])?;
        self.builder.close();
        Ok(())
    }

    fn string(&mut self, literals: Tokens) -> Parsed {
        self.builder.open(Kind::String, span_of(literals))?;
        for literal in literals {
            let has_prefix = !literal.text.starts_with(['"', '\'']);
            if !has_prefix {
                continue;
            }
            for field in strings::fields(self.text.as_bytes(), literal.start) {
                self.field(field)?;
            }
        }
        self.builder.close();
        Ok(())
    }

    fn field(&mut self, field: strings::Field) -> Parsed {
        let tokens = code_tokens(self.text, field.expression)?;
        if tokens.is_empty() {
            return error(field.whole.start, "this f-string field is empty");
        }
        if !field.shows_source {
            return parse(self.text, &tokens, self.builder);
        }
        self.builder.open(Kind::ShownField, field.expression)?;
        parse(self.text, &tokens, self.builder)?;
        self.builder.close();
        Ok(())
    }
}

fn operand_kind(token: &Token) -> Kind {
    match token.text {
        number if token.kind == TokenKind::Number => number_kind(number),
        "..." => Kind::Ellipsis,
        "None" => Kind::None,
        word if is_constant(word) => Kind::Bool,
        _ => Kind::Name,
    }
}

fn number_kind(number: &str) -> Kind {
    // The `e` of `0xe` is a digit.
    if number.starts_with("0x") || number.starts_with("0X") {
        Kind::Int
    } else if number.ends_with(['j', 'J']) {
        Kind::Imaginary
    } else if number.contains(['.', 'e', 'E']) {
        Kind::Float
    } else {
        Kind::Int
    }
}
