//! Checks a buffer, and tells the editor what is new since its last check.

use lsp_types::{Diagnostic, PublishDiagnosticsNotification, PublishDiagnosticsParams, Uri};
use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use super::client::Client;
use super::diagnostics::Mark;
use super::half_typed::StandIn;
use super::obstacle::Obstacle;
use super::snapshot::{File, Purpose};
use super::workspace::Workspace;
use crate::engine::Refusal;
use crate::report::describe_fault;

/// The last check of each buffer.
#[derive(Default)]
pub struct Reports {
    by_buffer: FxHashMap<Uri, Report>,
    /// Why the last action that failed did so.
    error_of_action: Option<String>,
}

#[derive(Default)]
struct Report {
    /// The version of the buffer, and what the editor has been sent for it.
    published: Option<(i32, Vec<Diagnostic>)>,
    outcome: Outcome,
    /// The last text of the buffer that could be examined.
    sound_code: Option<String>,
}

#[derive(Default)]
struct Outcome {
    marks: Vec<Mark>,
    /// What the command line would print as notes and warnings. These only go to the editor's log.
    notes: Vec<String>,
    error: Option<String>,
}

impl Reports {
    pub fn has_checked(&self, uri: &Uri) -> bool {
        self.by_buffer.contains_key(uri)
    }

    pub fn marks(&self, uri: &Uri) -> &[Mark] {
        self.by_buffer.get(uri).map_or(&[], |report| &report.outcome.marks)
    }

    pub fn remove(&mut self, uri: &Uri, client: &Client) {
        self.by_buffer.remove(uri);
        publish(client, uri, None, Vec::new());
    }

    pub fn refresh(&mut self, uri: &Uri, workspace: &mut Workspace, client: &Client) {
        let outcome = self.by_buffer.entry(uri.clone()).or_default().check(uri, workspace);
        self.announce(&outcome, client);

        let buffer = &workspace.buffers()[uri];
        let positions = buffer.positions();
        let diagnostics = outcome.marks.iter().map(|mark| mark.diagnostic(&positions)).collect();
        let current = (buffer.version, diagnostics);
        let report = self.by_buffer.entry(uri.clone()).or_default();
        report.outcome = outcome;
        if report.published.as_ref() != Some(&current) {
            publish(client, uri, Some(current.0), current.1.clone());
            report.published = Some(current);
        }
    }

    /// A fix may fail where a check does not.
    pub fn explain_lack_of_actions(&mut self, obstacle: &Obstacle, client: &Client) {
        if let Obstacle::Settings(_) = obstacle {
            // The next check says so.
            return;
        }
        let outcome = Outcome::of_obstacle(obstacle);
        if outcome.error.is_none() || outcome.error != self.error_of_action {
            self.announce(&outcome, client);
        }
        self.error_of_action = outcome.error;
    }

    /// A message is sent once for as long as it holds, however many buffers and edits it concerns.
    fn announce(&self, outcome: &Outcome, client: &Client) {
        let earlier = || self.by_buffer.values().map(|report| &report.outcome);
        if let Some(error) = &outcome.error
            && earlier().all(|earlier| earlier.error != outcome.error)
        {
            client.show_error(error);
        }
        for note in &outcome.notes {
            if earlier().all(|earlier| !earlier.notes.contains(note)) {
                client.log(note);
            }
        }
    }
}

fn publish(client: &Client, uri: &Uri, version: Option<i32>, diagnostics: Vec<Diagnostic>) {
    let params = PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics };
    client.notify::<PublishDiagnosticsNotification>(params);
}

impl Report {
    fn check(&mut self, uri: &Uri, workspace: &mut Workspace) -> Outcome {
        let obstacle = match workspace.examine(uri, Purpose::Diagnostics, Outcome::of) {
            Ok(outcome) => {
                self.sound_code = Some(workspace.buffers()[uri].code().to_owned());
                return outcome;
            }
            Err(obstacle) => obstacle,
        };
        let half_typed =
            obstacle.syntax_error().and_then(|error| self.check_half_typed(uri, workspace, error));
        half_typed.unwrap_or_else(|| Outcome::of_obstacle(&obstacle))
    }

    /// The findings away from the syntax error at the offset `error`, and from any others.
    fn check_half_typed(
        &self,
        uri: &Uri,
        workspace: &mut Workspace,
        mut error: usize,
    ) -> Option<Outcome> {
        let code = workspace.buffers()[uri].code();
        let mut stand_in = StandIn::new(code, self.sound_code.as_deref());
        while stand_in.mend(error) {
            match workspace.examine(uri, Purpose::StandIn(&stand_in.text()), Outcome::of) {
                Ok(Outcome { marks, notes, error }) => {
                    let way_back = stand_in.way_back();
                    let marks = marks.into_iter().filter_map(|mark| mark.moved(&way_back));
                    return Some(Outcome { marks: marks.collect(), notes, error });
                }
                Err(obstacle) => error = obstacle.syntax_error()?,
            }
        }
        None
    }
}

impl Outcome {
    fn of(file: File, _: &Buffer) -> Result<Self, Refusal> {
        let marks = file.reported().iter().map(|finding| file.mark(finding)).collect();
        let checked = &file.checked;
        let mut notes = Vec::from_iter(checked.note.clone());
        notes.extend(checked.settings.too_new_note());
        notes.extend(file.checker.warning_of_unreadable_files());
        let shown = file.checker.shown(&checked.target.path);
        notes.extend(checked.examined.warnings().iter().map(|fault| describe_fault(shown, fault)));
        Ok(Self { marks, notes, error: None })
    }

    fn of_obstacle(obstacle: &Obstacle) -> Self {
        let message = obstacle.describe();
        if obstacle.needs_attention() {
            Self { error: message, ..Self::default() }
        } else {
            Self { notes: Vec::from_iter(message), ..Self::default() }
        }
    }
}
