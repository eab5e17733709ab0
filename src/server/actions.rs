//! The changes that the editor may offer: one fix, the comment that silences a finding, or `--fix`.

use lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionTriggerKind, DocumentChange,
    OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextDocumentIdentifier, TextEdit,
    Uri, WorkspaceEdit,
};

use super::buffer::Buffer;
use super::diagnostics::{Mark, names_of};
use super::positions::Positions;
use super::snapshot::File;
use crate::engine::{Finding, Previews, Refusal};
use crate::text::{Edit, Lines, Span};

pub const FIX_ALL: &str = "source.fixAll.pathfix";

/// What a request for actions asks for.
pub struct Wanted {
    /// The selection, if the fixes of single findings are wanted there.
    selection: Option<Span>,
    fix_all: bool,
}

impl Wanted {
    /// `None` if nothing can be offered. Some editors ask at each move of the cursor, and the answer
    /// is then found from `marks`, the findings that they show.
    pub fn new(
        context: &CodeActionContext,
        selection: Span,
        code: &str,
        marks: &[Mark],
    ) -> Option<Self> {
        let admits = |kind: &str| match &context.only {
            Some(only) => only.iter().any(|wider| is_within(kind, wider.as_str())),
            None => true,
        };
        let lines = lines_of(code, selection);
        let is_on_a_finding = marks.iter().any(|mark| touch(mark.span, lines));
        let is_for_a_menu = context.trigger_kind != Some(CodeActionTriggerKind::Automatic);
        let is_worth_listing = is_on_a_finding || (is_for_a_menu && !marks.is_empty());

        let selection = (admits("quickfix") && is_on_a_finding).then_some(selection);
        let fix_all = admits(FIX_ALL) && (context.only.is_some() || is_worth_listing);
        (selection.is_some() || fix_all).then_some(Self { selection, fix_all })
    }
}

/// `source.fixAll.pathfix` is within `source.fixAll`, and any kind is within the empty one.
fn is_within(kind: &str, wider: &str) -> bool {
    let rest = kind.strip_prefix(wider);
    wider.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn touch(a: Span, b: Span) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// The selection with the rest of its lines, but not their last line end.
fn lines_of(code: &str, selection: Span) -> Span {
    let lines = Lines::new(code);
    let last = selection.end.saturating_sub(1).max(selection.start);
    let whole = lines.whole_line(code, selection.start).join(lines.whole_line(code, last));
    Span::new(whole.start, whole.start + code[whole].trim_end_matches(['\r', '\n']).len())
}

/// A fix that cannot be made fails them all, so that the user is told why.
pub fn actions(
    file: &File,
    uri: &Uri,
    buffer: &Buffer,
    wanted: &Wanted,
) -> Result<Vec<CodeAction>, Refusal> {
    let examined = file.checked.examined;
    let writer = Writer { file, uri, version: buffer.version, positions: buffer.positions() };
    let mut actions = Vec::new();
    if let Some(selection) = wanted.selection {
        let chosen = findings_at(file.reported(), buffer.code(), selection);
        let previews = Previews::new(&examined.document.source, examined.job, &examined.findings);
        for finding in chosen.iter().filter(|finding| finding.offered_fix().is_some()) {
            actions.push(writer.fix(finding, examined.edits_to_fix(finding, &previews)?));
        }
        actions.extend(chosen.iter().map(|finding| writer.ignore(finding)));
        // One comment silences all of a rule's findings on its line.
        actions.dedup_by(|later, earlier| later.edit == earlier.edit);
    }
    if wanted.fix_all {
        let edits = examined.fix()?.edits();
        if !edits.is_empty() {
            let title = "pathfix: make all the fixes that --fix would".to_owned();
            actions.push(writer.action(title, CodeActionKind::new(FIX_ALL), edits));
        }
    }
    Ok(actions)
}

/// The findings under the selection, or else those on its lines.
fn findings_at(mut findings: Vec<Finding>, code: &str, selection: Span) -> Vec<Finding> {
    let is_on_one = findings.iter().any(|finding| touch(finding.site.span, selection));
    let reach = if is_on_one { selection } else { lines_of(code, selection) };
    findings.retain(|finding| touch(finding.site.span, reach));
    findings
}

/// Puts edits of one version of a buffer in the protocol's terms.
struct Writer<'a> {
    file: &'a File<'a>,
    uri: &'a Uri,
    version: i32,
    positions: Positions<'a>,
}

impl Writer<'_> {
    fn fix(&self, finding: &Finding, edits: Vec<Edit>) -> CodeAction {
        let verdict = &finding.site.verdict;
        let mut title = format!("pathfix: {}", finding.site.message);
        if let (Some(doubts), Some(reason)) = (verdict.doubts(), verdict.reason()) {
            title += &format!(" (unsafe: assumes {}, though {reason})", names_of(doubts));
        }
        // An editor may make a preferred fix without showing its title.
        let is_preferred = Some(verdict.doubts().is_none());
        CodeAction { is_preferred, ..self.quick_fix(title, finding, edits) }
    }

    fn ignore(&self, finding: &Finding) -> CodeAction {
        let examined = self.file.checked.examined;
        let title =
            format!("pathfix: ignore {} on this line", examined.job.rule_name(finding.rule));
        self.quick_fix(title, finding, examined.edits_to_ignore(finding))
    }

    fn quick_fix(&self, title: String, finding: &Finding, edits: Vec<Edit>) -> CodeAction {
        let diagnostics = Some(vec![self.file.mark(finding).diagnostic(&self.positions)]);
        CodeAction { diagnostics, ..self.action(title, CodeActionKind::QuickFix, edits) }
    }

    fn action(&self, title: String, kind: CodeActionKind, edits: Vec<Edit>) -> CodeAction {
        let convert = |edit: Edit| TextEdit::new(self.positions.range(edit.span), edit.text).into();
        let change = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier {
                version: Some(self.version),
                text_document_identifier: TextDocumentIdentifier::new(self.uri.clone()),
            },
            edits: edits.into_iter().map(convert).collect(),
        };
        let document_changes = Some(vec![DocumentChange::TextDocumentEdit(change)]);
        let edit = Some(WorkspaceEdit { document_changes, ..WorkspaceEdit::default() });
        CodeAction { title, kind: Some(kind), edit, ..CodeAction::default() }
    }
}
