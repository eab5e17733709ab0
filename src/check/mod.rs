//! One file under its settings and its baseline. The command line and the language server both come
//! through here, so they report the same findings.

mod baselines;
mod threads;

use std::path::Path;

pub use baselines::Comparison;
pub use threads::thread_count;

use crate::config::{FileSettings, has_python_2_statement};
use crate::engine::{self, Document, Examined, Finding, Job, Refusal};
use crate::evidence::Seen;
use crate::files::{self, Target};
use crate::fix::Verdict;
use crate::observe::Evidence;
use crate::semantic::{Location, Project};
use crate::syntax::{Parsing, Source};
use crate::system::{path_text, relative};

/// What the files of a run have in common.
pub struct Checker<'a> {
    /// Notes name their files from here.
    pub cwd: &'a Path,
    pub project: &'a Project,
    pub parsing: Parsing,
    pub evidence: Option<&'a Evidence>,
}

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Contents<'a> {
    /// As it is stored. `known` is an earlier reading of the file, which only saves time.
    Bytes { bytes: &'a [u8], known: Option<&'a Source> },
    /// As an editor has decoded it.
    Text(&'a str),
}

/// A file that has been examined under its own settings.
pub struct Checked<'a> {
    pub target: &'a Target,
    pub settings: &'a FileSettings<'a>,
    pub examined: &'a Examined<'a>,
    /// Why the whole file is left alone, if it is.
    pub note: Option<String>,
}

impl Checker<'_> {
    /// A path as messages give it.
    pub fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        relative(path, self.cwd)
    }

    /// Finds the sites in a file, and hands them to `then`.
    pub fn examine<T>(
        &self,
        target: &Target,
        contents: Contents,
        then: impl FnOnce(Checked) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let path = &target.path;
        let is_stub = path.extension().is_some_and(|extension| extension == "pyi");
        let is_notebook = files::is_notebook(path);
        let bytes = match contents {
            Contents::Bytes { bytes, .. } => bytes,
            Contents::Text(text) => text.as_bytes(),
        };
        let settings = target.settings.for_file(path, bytes, is_notebook);
        let job = Job {
            settings: &settings.rules,
            project_rules: target.settings.project_rules(),
            selected: &settings.selected,
            keeps_imports: is_stub || path.ends_with("__init__.py"),
            is_notebook: is_notebook && !settings.is_python_2(),
            location: Location { project: self.project, path },
        };
        let document = match contents {
            // Python 2 may not even have an outline, so it is examined as an empty file.
            _ if settings.is_python_2() => Document::of_text("", self.parsing)?,
            Contents::Bytes { known, .. } => {
                Document::open(bytes, is_notebook, self.parsing, known)?
            }
            Contents::Text(text) => Document::of_text(text, self.parsing)?,
        };
        let seen = match self.evidence {
            Some(evidence) => evidence.about(path, document.source.text()),
            None => Seen::default(),
        };
        let mut examined = engine::examine(document, seen, &job)?;

        let shown = self.shown(path);
        let left_alone = |why: &str| Some(format!("{}: {why}, so left alone", path_text(shown)));
        let mut note = settings.python_2_note(shown);
        if let Some(language) = examined.document.other_language() {
            note = left_alone(&format!("its language is {language}"));
        }
        if !examined.findings.is_empty() && has_python_2_statement(&examined.document.source) {
            examined.findings.clear();
            note = left_alone("has a Python 2 statement");
        }
        then(Checked { target, settings: &settings, examined: &examined, note })
    }

    /// Names the files that have cost a proof so far. Any file may have findings that are unsafe or
    /// missing for want of them.
    pub fn warning_of_unreadable_files(&self) -> Option<String> {
        const MOST_NAMED: usize = 10;
        let files = self.project.store.missed_files();
        if files.is_empty() {
            return None;
        }
        let mut names = Vec::new();
        for (path, cause) in files.iter().take(MOST_NAMED) {
            names.push(format!("{} ({cause})", path_text(self.shown(path))));
        }
        if files.len() > MOST_NAMED {
            names.push(format!("and {} more", files.len() - MOST_NAMED));
        }
        Some(format!(
            "some fixes could not be proved safe without reading {}; \
             mend that, or list it in an .ignore file if the project does not run it",
            names.join(", ")
        ))
    }
}

impl Checked<'_> {
    /// Whether the settings want such a finding reported.
    pub fn is_shown(&self, finding: &Finding) -> bool {
        let settings = &self.target.settings;
        match finding.site.verdict {
            Verdict::Safe(_) | Verdict::Manual(_) => true,
            Verdict::Unsafe(..) => !settings.hides_unsafe_findings,
            Verdict::Skipped(_) => settings.is_on(|layer| layer.show_skipped),
        }
    }
}
