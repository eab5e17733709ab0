//! Spells the steps of a path, and gathers the imports that they need.

use crate::fix::{Fix, Importer, Layout, NewName, Precedent, Reason, Skip, on_one_line};
use crate::rules::Context;
use crate::semantic::{PathOp, Segment};
use crate::syntax::{Kind, Node, Precedence, Version, is_word_char};
use crate::text::Edit;

/// The text of an expression, and how tightly it binds.
pub struct Code {
    text: String,
    precedence: Precedence,
}

impl Code {
    /// `text` must be fit to be an argument.
    pub fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence }
    }

    pub fn atom(text: String) -> Self {
        Self::new(text, Precedence::Atom)
    }

    /// An expression of the source, without the parentheses that an argument can do without.
    pub fn of(node: Node) -> Self {
        let text = node.text_for(Precedence::Lambda).into_owned();
        let has_parentheses = text.len() > node.bare().text().len();
        if has_parentheses { Self::atom(text) } else { Self::new(text, node.bare().precedence()) }
    }

    /// Its text for a place that requires `minimum`.
    pub fn at_least(self, minimum: Precedence) -> String {
        if self.precedence < minimum { format!("({})", self.text) } else { self.text }
    }

    /// `code.member`
    pub fn dot(self, member: &str) -> Self {
        Self::atom(format!("{}.{member}", self.at_least(Precedence::Atom)))
    }

    /// `code + segment`. Text adds up to the same, however it is grouped.
    fn plus(self, segment: &Segment) -> Self {
        let right = Self::of_operand(segment).at_least(Precedence::Sum);
        Self::new(format!("{} + {right}", self.at_least(Precedence::Sum)), Precedence::Sum)
    }

    /// `code / segment`
    fn divided_by(self, segment: &Segment) -> Self {
        let right = Self::of_operand(segment).at_least(Precedence::Unary);
        Self::new(format!("{} / {right}", self.at_least(Precedence::Product)), Precedence::Product)
    }

    /// A segment may be leaving the brackets that allowed its line breaks.
    fn of_operand(segment: &Segment) -> Self {
        match on_one_line(&segment.text) {
            Some(text) => Self::new(text, segment.precedence),
            None => Self::atom(format!("({})", segment.text)),
        }
    }

    /// `function(code, segment, ...)`
    fn passed_to(self, function: &str, segments: &[Segment]) -> Self {
        let others = segments.iter().map(|segment| segment.text.as_str());
        let arguments: Vec<_> = [self.text.as_str()].into_iter().chain(others).collect();
        Self::atom(format!("{function}({})", arguments.join(", ")))
    }
}

/// Builds one fix.
pub struct Writer<'w, 'a> {
    context: &'w Context<'a>,
    importer: Importer<'w, 'a>,
}

impl<'w, 'a> Writer<'w, 'a> {
    pub fn new(context: &'w Context<'a>) -> Self {
        Self { context, importer: Importer::new(context.analysis) }
    }

    /// How to write a library name such as `pathlib.Path` in the place of `site`.
    pub fn spell(&mut self, name: &'static str, site: Node<'a>) -> Result<String, Reason> {
        let precedent = match self.os_names(site).first() {
            Some(old) => Precedent::of(self.context.analysis, &[old.text()], *old),
            None => Precedent::default(),
        };
        let spelt = self.importer.spell(&NewName::in_library(name), site, &precedent);
        spelt.map_err(|obstacle| obstacle.reason(Skip::NoFreeName.about(name)))
    }

    /// The code that applies a step to `code` at `place`.
    pub fn apply(&mut self, code: Code, op: &PathOp, place: Node<'a>) -> Result<Code, Reason> {
        let function = match op {
            PathOp::Append(segment) => return Ok(code.plus(segment)),
            PathOp::Template(segment) => {
                return Ok(self.apply(code, &PathOp::ToStr, place)?.plus(segment));
            }
            PathOp::Divide(segment) => return Ok(code.divided_by(segment)),
            PathOp::Parent => return Ok(code.dot("parent")),
            PathOp::Parents(index) => return Ok(code.dot(&format!("parents[{index}]"))),
            PathOp::Absolute => return Ok(code.dot("absolute()")),
            PathOp::Resolve => return Ok(code.dot("resolve()")),
            PathOp::WithHome => return Ok(code.dot("expanduser()")),
            PathOp::JoinPath(segments) => {
                let texts: Vec<_> = segments.iter().map(|segment| segment.text.as_str()).collect();
                return Ok(code.dot(&format!("joinpath({})", texts.join(", "))));
            }
            PathOp::ToStr if self.is_str_shadowed(place) => {
                return Err(Skip::NotTheBuiltin.about("str"));
            }
            PathOp::ToStr => {
                self.importer.rely_on("str", place);
                "str".to_owned()
            }
            PathOp::ToPath | PathOp::ToPathWith(_) => self.spell("pathlib.Path", place)?,
            PathOp::Join(_) => self.spell("os.path.join", place)?,
            PathOp::Dirname => self.spell("os.path.dirname", place)?,
            PathOp::Abspath => self.spell("os.path.abspath", place)?,
            PathOp::Realpath => self.spell("os.path.realpath", place)?,
            PathOp::Normpath => self.spell("os.path.normpath", place)?,
            PathOp::Expanduser => self.spell("os.path.expanduser", place)?,
        };
        Ok(code.passed_to(&function, op.segments()))
    }

    /// The edit that puts `code` in place of `site`. Only the comments inside `kept` can be moved.
    pub fn replace(
        &mut self,
        site: Node<'a>,
        code: Code,
        kept: Option<Node<'a>>,
    ) -> Result<Edit, Reason> {
        let source = self.context.source;
        let loses_comment = |node: Node| {
            source.comments(node.span()).iter().any(|comment| {
                let is_kept = kept.is_some_and(|kept| kept.span().covers(comment.span()));
                !(is_kept && code.text.contains(comment.text))
            })
        };
        // Parentheses that an operator needed are left over once it has gone.
        let outermost = site.with_parentheses();
        let binds_tighter = code.precedence > site.precedence();
        let replaced = if binds_tighter && !loses_comment(outermost) { outermost } else { site };
        if loses_comment(replaced) {
            return Err(Skip::LosesInnerComment.into());
        }
        // Before 3.12, a field cannot hold the quotes of its own f-string.
        let has_new_quotes = code.text.contains('"') && !site.text().contains('"');
        if has_new_quotes && site.is_in_field() && self.context.settings.target < Version(12) {
            return Err(Skip::InvalidInFString.into());
        }

        let mut text = code.at_least(replaced.required_precedence());
        // return(a / "..")
        if source.text()[..replaced.span().start].ends_with(is_word_char) {
            text.insert(0, ' ');
        }
        for name in self.os_names(site) {
            self.importer.drop_if_unused(name.text());
        }
        Ok(Edit::replace(replaced.span(), text))
    }

    pub fn finish(self, edits: impl IntoIterator<Item = Edit>) -> Fix {
        Fix { imports: self.importer.finish(), ..Fix::new(edits, Layout::Code) }
    }

    /// The names from `os` in an expression.
    fn os_names(&self, site: Node<'a>) -> Vec<Node<'a>> {
        let is_from_os = |name: &Node<'a>| {
            let found = self.context.analysis.names.resolve(*name);
            found.is_some_and(|found| found.name.parts().starts_with(&["os"]))
        };
        site.subtree().filter(|node| node.is(Kind::Name)).filter(is_from_os).collect()
    }

    fn is_str_shadowed(&self, place: Node<'a>) -> bool {
        let found = self.context.analysis.names.resolve_spelling("str", place);
        found.is_none_or(|found| found.name.as_builtin() != Some("str"))
    }
}
