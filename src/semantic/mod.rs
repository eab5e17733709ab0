//! What a program means. Every fact is computed on first use, from the statements that mention it.
//!
//! Each part below is a type of its own, and asks only the parts before it. All of them take nodes
//! of any file, so a question may lead through imports into the rest of the [`Project`].

mod classes;
mod collections;
mod compiled;
mod effects;
mod flow;
mod formats;
mod graph;
mod hierarchy;
mod importing;
mod index;
mod library;
mod liveness;
mod logging;
mod memo;
mod mutation;
mod names;
mod origins;
mod paths;
mod project;
mod qualified_name;
mod reflection;
mod resolver;
mod scopes;
mod store;
mod summary;
mod symbol;
mod types;
mod version_guard;

use std::rc::Rc;

pub use collections::{Lengths, Stretch, View};
pub use compiled::DEFAULT_SKIP_DECORATORS;
pub use index::NameUse;
pub use library::{is_builtin, is_standard};
pub use logging::{LoggingCall, Receiver};
pub use origins::Binding;
pub use paths::{
    Difference, Method, Need, Outcome, Parameter, PathArgument, PathChain, PathFacts, PathOp,
    PathUse, Paths, STARTS_RELY_ON, Segment, Step, is_discarded, parameters_for,
};
pub use project::{Location, Project};
pub use qualified_name::QualifiedName;
pub use scopes::{Home, Scope, Variable};
pub use store::{Entry, Files, Reading, Replacement, Unreadable, Visit, Whereabouts};
pub use types::Type;

use crate::syntax::{Source, Version};

/// The answer to a question about the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Unknown,
}

impl Answer {
    /// `No` if that is proved, and otherwise `Unknown`.
    fn no_if(is_ruled_out: bool) -> Self {
        if is_ruled_out { Self::No } else { Self::Unknown }
    }

    fn yes_if(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    /// Whether any of several things is so.
    fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        let mut so_far = Self::No;
        for answer in answers {
            match answer {
                Self::Yes => return answer,
                Self::Unknown => so_far = answer,
                Self::No => {}
            }
        }
        so_far
    }
}

/// The settings that the analysis reads.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub target: Version,
    pub skip_decorators: &'a [String],
    pub format_packages: &'a [String],
}

/// The analysis of one text. That text stands in for its file; all others come from the snapshot.
pub struct Analysis<'a> {
    pub source: &'a Source,
    /// Which variable a name is, and where else that variable appears.
    pub scopes: Rc<scopes::Scopes<'a>>,
    /// Code that reaches variables by name at run time.
    pub reflection: Rc<reflection::Reflection<'a>>,
    /// Who reads, rebinds or calls something, anywhere in the project.
    pub index: Rc<index::Index<'a>>,
    /// What a name or an attribute stands for.
    pub names: Rc<names::Names<'a>>,
    pub classes: Rc<classes::Classes<'a>>,
    /// The writes that reach a read.
    pub flow: Rc<flow::Flow<'a>>,
    pub liveness: liveness::Liveness<'a>,
    pub types: Rc<types::Types<'a>>,
    /// Whether an expression runs code that we cannot see.
    pub effects: Rc<effects::Effects<'a>>,
    /// Whether one expression may change the value of another.
    pub mutation: Rc<mutation::Mutation<'a>>,
    /// Whether a value may have a `format()` that differs from its `str()`.
    pub formats: Rc<formats::Formats<'a>>,
    /// What is known of dicts, sets and sequences: their methods, their changes and their lengths.
    pub collections: collections::Collections<'a>,
    pub paths: paths::Paths<'a>,
    /// The calls that log a message.
    pub logging: logging::Logging<'a>,
    /// The dotted names under which things were imported.
    pub origins: origins::Origins<'a>,
    /// What limits the place of a new import.
    pub importing: importing::Importing<'a>,
    /// Functions that are compiled from their source.
    pub compiled: compiled::Compiled<'a>,
    /// Whether the file must parse on a Python older than its target.
    pub version_guard: version_guard::VersionGuard<'a>,
}

impl<'a> Analysis<'a> {
    pub fn new(source: &'a Source, location: Location<'a>, dialect: Dialect<'a>) -> Self {
        let scopes = Rc::new(scopes::Scopes::default());
        let Project { store, memos } = location.project;
        let resolver =
            resolver::Resolver::new(source, location.path, store, &memos.resolver, scopes.clone());
        let resolver = Rc::new(resolver);
        let reflection = Rc::new(reflection::Reflection::new(resolver.clone(), &memos.reflection));
        let index = Rc::new(index::Index::new(reflection.clone(), &memos.index));
        let names = Rc::new(names::Names::new(index.clone()));
        let hierarchy =
            hierarchy::Hierarchy::new(index.clone(), &memos.hierarchy, dialect.format_packages);
        let classes = Rc::new(classes::Classes::new(names.clone(), Rc::new(hierarchy)));
        let flow = Rc::new(flow::Flow::new(names.clone()));
        let types = Rc::new(types::Types::new(classes.clone(), flow.clone()));
        let effects = Rc::new(effects::Effects::new(types.clone()));
        let mutation = Rc::new(mutation::Mutation::new(effects.clone()));
        let formats = Rc::new(formats::Formats::new(types.clone(), dialect.target, &memos.formats));
        Self {
            source,
            liveness: liveness::Liveness::new(flow.clone()),
            collections: collections::Collections::new(mutation.clone(), formats.clone()),
            paths: paths::Paths::new(effects.clone(), dialect.target),
            logging: logging::Logging::new(types.clone()),
            origins: origins::Origins::new(resolver.clone()),
            importing: importing::Importing::new(names.clone()),
            version_guard: version_guard::VersionGuard::new(resolver.clone()),
            compiled: compiled::Compiled::new(resolver, dialect.skip_decorators),
            scopes,
            reflection,
            index,
            names,
            classes,
            flow,
            types,
            effects,
            mutation,
            formats,
        }
    }
}
