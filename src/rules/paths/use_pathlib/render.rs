//! Writes a web's expressions, inner ones first, so that an outer expression takes in their new text.

use std::collections::BTreeMap;

use super::Job;
use super::expression::{PathExpression, Sink, Start};
use super::plan::Plan;
use super::web::Web;
use crate::fix::{Fix, Reason, Skip, on_one_line};
use crate::rules::paths::writer::{Code, Writer};
use crate::semantic::{Method, Parameter, PathArgument, PathOp, Segment, Step, parameters_for};
use crate::syntax::{Node, Precedence};
use crate::text::{Edit, apply};

pub fn fix<'a>(job: &Job<'_, 'a>, web: &Web<'_, 'a>) -> Result<Fix, Reason> {
    let mut renderer = Renderer { writer: Writer::new(job.context), edits: BTreeMap::new() };
    for (path, plan) in web.paths.iter().rev() {
        if plan.changes_text() {
            renderer.write(path, plan)?;
        }
    }
    Ok(renderer.writer.finish(renderer.edits.into_values()))
}

struct Renderer<'r, 'a> {
    writer: Writer<'r, 'a>,
    /// By where they start. An edit leaves this once an outer expression has taken it in.
    edits: BTreeMap<usize, Edit>,
}

impl<'a> Renderer<'_, 'a> {
    fn write(&mut self, path: &PathExpression<'a>, plan: &Plan<'a>) -> Result<(), Reason> {
        let (mut code, steps) = self.start(path, plan)?;
        for step in steps {
            let op = self.with_new_text(step)?;
            code = self.writer.apply(code, &op, path.replaced())?;
        }
        match path.sink {
            Sink::Method(argument, method) => code = code.dot(&self.method(argument, method)?),
            Sink::Split(_, member) => code = code.dot(member),
            Sink::Stored(_) | Sink::Received(..) | Sink::Escapes => {}
        }
        let edit = self.writer.replace(path.replaced(), code, None)?;
        if self.edits.range(edit.span.start..edit.span.end).next().is_some() {
            return Err(Skip::PathHasNoPlace.into());
        }
        self.edits.insert(edit.span.start, edit);
        Ok(())
    }

    /// The code that an expression starts from, and the steps that are left to write.
    fn start<'p>(
        &mut self,
        path: &PathExpression<'a>,
        plan: &'p Plan<'a>,
    ) -> Result<(Code, &'p [Step<'a>]), Reason> {
        let method = match path.start {
            Start::WorkingDirectory => "cwd()",
            Start::Home => "home()",
            Start::Variable(_) | Start::Other => {
                // The first steps may stay as they were written.
                let old_steps = &path.chain.steps[..path.untouched];
                let stays = |(old, new): &(&Step, &Step)| old.origin == new.origin;
                let kept = old_steps.iter().zip(&plan.steps).take_while(stays).count();
                let start = path.chain.operand_of(kept).unwrap_or(path.chain.base).bare();
                let code = Code::new(self.text_of(start)?, start.precedence());
                let code = if start.precedence() < Precedence::Lambda {
                    Code::atom(code.at_least(Precedence::Lambda))
                } else {
                    code
                };
                return Ok((code, &plan.steps[kept..]));
            }
        };
        let class = self.writer.spell("pathlib.Path", path.replaced())?;
        Ok((Code::atom(class).dot(method), &plan.steps))
    }

    /// A step whose segments have the text that inner expressions gave them.
    fn with_new_text(&mut self, step: &Step<'a>) -> Result<PathOp<'a>, Reason> {
        let mut op = step.op.clone();
        match &mut op {
            PathOp::Divide(segment) => self.renew(segment)?,
            PathOp::ToPathWith(segments) | PathOp::JoinPath(segments) => {
                for segment in segments {
                    self.renew(segment)?;
                }
            }
            _ => {}
        }
        Ok(op)
    }

    fn renew(&mut self, segment: &mut Segment<'a>) -> Result<(), Reason> {
        // One that a rule has cut short is no longer its expression.
        if let Some(node) = segment.origin.filter(|node| node.text() == segment.text) {
            segment.text = self.text_of(node)?;
        }
        Ok(())
    }

    /// `mkdir(0o700, parents=True, exist_ok=True)` for `os.makedirs(path, 0o700, True)`.
    fn method(&mut self, argument: PathArgument<'a>, method: Method) -> Result<String, Reason> {
        let arguments = argument.call.as_call().map(|(_, all)| all).unwrap_or_default();
        let parameters = parameters_for(argument.function, &arguments).unwrap_or_default();
        let mut added = method.added.map(str::to_owned);
        let mut texts = Vec::new();
        for (other, parameter) in arguments.into_iter().zip(parameters).skip(1) {
            if let Parameter::Moved(name) = parameter {
                texts.extend(added.take());
                texts.push(format!("{name}={}", self.text_of(other.argument_value())?));
            } else {
                texts.push(self.text_of(other)?);
            }
        }
        texts.extend(added);
        Ok(method.template.replace("{}", &texts.join(", ")))
    }

    /// The text of an expression after the edits inside it, on one line: it may be leaving the
    /// brackets that allowed its line breaks.
    fn text_of(&mut self, node: Node<'a>) -> Result<String, Reason> {
        let (source, span) = (node.source(), node.span());
        if !source.comments(span).is_empty() {
            return Err(Skip::LosesInnerComment.into());
        }
        let is_inside = |_: &usize, edit: &mut Edit| span.covers(edit.span);
        let inner = self.edits.extract_if(span.start..span.end, is_inside);
        let inner: Vec<_> = inner.map(|(_, edit)| edit).collect();
        on_one_line(&apply(source.text(), span, &inner)).ok_or_else(|| Skip::MultilineString.into())
    }
}
