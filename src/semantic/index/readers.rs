//! Which other code can see a global: by an import, an attribute, a string or a star import.

use rustc_hash::FxHashSet;

use super::Index;
use super::search::{Relation, Rows};
use super::subjects::Subject;
use crate::semantic::store::ProjectFile;
use crate::semantic::summary::{InString, Qualifier, Summary, maybe_imported, uses_of};
use crate::semantic::symbol::Symbol;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Kind, Node, Source};

/// From the name of a global to the modules from which it is taken.
const READS: Relation =
    Relation { name: "reads", read: |index, source, word| index.read_reads(source, word) };

/// From the last word of a module's name to the modules of that name that are imported with `*`.
const STAR_IMPORTS: Relation = Relation {
    name: "star imports",
    read: |index, source, _| {
        let stars = index.resolver.star_imports(source);
        let modules = stars.iter().filter_map(|star| star.imported_module());
        Vec::from_iter(modules.flat_map(|dotted| index.modules_imported(source, dotted))).into()
    },
};

const PATH_LOADERS: [&str; 4] =
    ["spec_from_file_location", "SourceFileLoader", "run_path", "load_source"];

const USES: Relation = Relation {
    name: "uses",
    read: |_, source, word| Rows::word_if(!uses_of(source, word).is_empty()),
};

/// The word is a top-level module.
const IMPORTS: Relation = Relation {
    name: "imports",
    read: |_, source, word| {
        let summary = Summary::of(source, word);
        let imports = summary.statements().filter(|&id| source[id].kind.is_import());
        let takes_from_it =
            imports.filter_map(|id| source.parse(id)?.imported_module()).any(|it| it == word);
        Rows::word_if(
            takes_from_it || summary.imports().any(|item| item.root().imported_module().is_none()),
        )
    },
};

const FILE_NAMES: Relation = Relation {
    name: "file names",
    read: |_, source, word| Rows::word_if(names_file(source, word)),
};

/// `exec(open("word.py").read(), found)` or `run_module("app.word")`. These are too common to
/// count from any other file.
const RUNS: Relation = Relation {
    name: "runs",
    read: |_, source, word| {
        let uses = |runner| !uses_of(source, runner).is_empty();
        Rows::word_if((uses("exec") || uses("run_module")) && names_file(source, word))
    },
};

/// `"scripts/word.py"`, or a `"word"` to which a helper may add the rest.
fn names_file(source: &Source, word: &str) -> bool {
    let summary = Summary::of(source, word);
    let mut words = summary.strings().filter(|it| !it.is_in_docstring());
    words.any(|it| {
        it.after.starts_with(".py") || (it.ends_literal() && it.name_from_start().is_some())
    })
}

impl<'a> Index<'a> {
    /// Whether anything but its own file's code may read the global `name` of the module under analysis.
    pub fn is_read_elsewhere(&self, name: &str) -> Answer {
        let own = self.resolver.own_file();
        let directly = self.is_named_from_outside(own, name);
        if directly != Answer::No {
            return directly;
        }
        let Some(importers) = self.star_importers(name) else { return Answer::Unknown };
        if importers.iter().any(|&(_, source)| self.relies_on_star_for(source, name)) {
            return Answer::Yes;
        }
        let importers = importers.iter().map(|&(file, _)| file);
        match Answer::any(importers.clone().map(|file| self.is_named_from_outside(file, name))) {
            Answer::No => {
                Answer::no_if(importers.chain([own]).all(|file| self.escapes(file) == Answer::No))
            }
            answer => answer,
        }
    }

    /// Whether a new import of `imported` as `name` would reach, through a star import, a file that
    /// means something else by that name.
    pub fn would_shadow_elsewhere(&self, name: &str, imported: &QualifiedName) -> Answer {
        let Some(importers) = self.star_importers(name) else { return Answer::Unknown };
        // `inspect.getmembers(plugin, inspect.isclass)` would find a new class.
        let is_member = imported.parts().len() > 1;
        if is_member && self.escapes(self.resolver.own_file()) != Answer::No {
            return Answer::Unknown;
        }
        if self.resolver.store.submodule(self.resolver.own_file(), name).is_some() {
            return Answer::Yes;
        }
        let means_another = |source: &'a Source| {
            let means_it = |node: Node<'a>| {
                let meanings = self.resolver.meanings(node);
                matches!(&meanings.symbols[..], [Symbol::Library(only)] if only.parts() == imported.parts())
            };
            !self.global_reads(source, name).into_iter().all(means_it)
        };
        let is_taken = |file: &'a ProjectFile| self.is_named_from_outside(file, name) != Answer::No;
        let clashes = |&(file, source): &(_, _)| means_another(source) || is_taken(file);
        Answer::yes_if(importers.iter().any(clashes))
    }

    /// Whether a file that cannot be read may get `name` from this one by a star import.
    pub fn has_unreadable_star_importer(&self, name: &str) -> bool {
        self.star_importers(name).is_none()
    }

    /// Whether a file takes `name` from `module` by naming both.
    fn is_named_from_outside(&self, module: &'a ProjectFile, name: &str) -> Answer {
        let answer = self.holds(&READS, name, &Subject::covering(module));
        // Whoever loads a file by its path has the module in a variable that we cannot follow.
        if answer == Answer::No && self.holds(&READS, name, &[Subject::AnyObject]) == Answer::Yes {
            return Answer::no_if(!self.may_be_loaded_by_path(module));
        }
        answer
    }

    fn may_be_loaded_by_path(&self, module: &'a ProjectFile) -> bool {
        let is_used = |loader: &&str| self.holds(&USES, loader, &[Subject::Word]) != Answer::No;
        let is_named = |relation| {
            self.words_for(module)
                .any(|word| self.holds(relation, word, &[Subject::Word]) != Answer::No)
        };
        is_named(&RUNS) || (PATH_LOADERS.iter().any(is_used) && is_named(&FILE_NAMES))
    }

    fn read_reads(&self, source: &'a Source, name: &str) -> Rows<'a> {
        let summary = Summary::of(source, name);
        let mut owners = Vec::new();
        for dotted in summary.imports().filter_map(|item| item.root().imported_module()) {
            owners.extend(self.modules_imported(source, dotted));
        }
        for object in summary.uses().chain(summary.stores()).filter_map(Node::object) {
            owners.extend(self.owners_of(object));
        }
        let mut strings = Vec::new();
        for word in summary.strings() {
            owners.extend(self.owners_in_string(&word));
            strings
                .extend((word.is_in_doctest() || !word.is_in_docstring()).then_some(word.string));
        }
        // "import net as n; print(n.TIMEOUT)"
        strings.dedup();
        let imported = strings.into_iter().flat_map(maybe_imported);
        owners.extend(imported.map(|dotted| Subject::Dotted(dotted.to_owned())));
        owners.into()
    }

    fn owners_in_string(&self, word: &InString<'a>) -> Vec<Subject> {
        let source = word.string.source();
        let is_run_here =
            word.is_in_doctest() || (!word.is_in_docstring() && self.runs_strings(source));
        if is_run_here && word.qualifier().is_none() {
            return vec![self.own_module(source)];
        }
        if word.is_in_docstring() && !is_run_here {
            return Vec::new();
        }
        if word.is_whole_literal() {
            return self.owners_of_key(word.string);
        }
        // patch("net.os.getcwd")
        let mut owners = self.qualifiers_of(word);
        // eval("net.TIMEOUT")
        if let Some(Qualifier::Whole(name)) = word.qualifier()
            && !name.contains('.')
        {
            owners.extend(
                self.modules_among(&self.resolver.meanings_of_spelling(name, word.string), source),
            );
        }
        // `f"{name}.json"` is far more often a file's name.
        let is_patched = || word.string.ancestors().any(|outer| self.is_patcher_call(outer));
        if owners == [Subject::AnyProjectModule] && !word.after.starts_with('.') && !is_patched() {
            owners.clear();
        }
        owners
    }

    /// `getattr(net, "TIMEOUT")` or `run_path("net.py")["TIMEOUT"]`
    fn owners_of_key(&self, key: Node<'a>) -> Vec<Subject> {
        let is_got = key
            .passed_to()
            .and_then(|(call, _)| call.as_method_call())
            .is_some_and(|(_, method, _)| method == "get");
        if is_got || key.user().is_some_and(|user| user.is(Kind::Subscript)) {
            return vec![Subject::AnyObject];
        }
        match key.passed_to().and_then(|(call, _)| call.child(1)) {
            Some(owner) if !owner.bare().is(Kind::String) => self.owners_of(owner),
            _ => Vec::new(),
        }
    }

    /// `cProfile.run("main(ROOT)")` runs its string among the globals of the main script.
    fn runs_strings(&self, source: &'a Source) -> bool {
        let imports = |module: &&str| self.holds_in(source, &IMPORTS, module, &[Subject::Word]);
        ["timeit", "cProfile", "profile", "pdb"].iter().any(imports)
    }

    /// The modules that get `name` from the one under analysis by a chain of star imports, or `None`
    /// if one of them cannot be read.
    fn star_importers(&self, name: &str) -> Option<Vec<(&'a ProjectFile, &'a Source)>> {
        let mut found = Vec::new();
        let mut pending = vec![(self.resolver.own_file(), self.resolver.source)];
        let mut seen = FxHashSet::from_iter([self.resolver.own_file().id]);
        while let Some((module, source)) = pending.pop() {
            if !self.resolver.exports(source).may_give(name) {
                continue;
            }
            for importer in self.direct_star_importers(module) {
                if seen.insert(importer.id) {
                    found.push((importer, self.resolver.open(importer)?));
                    pending.extend(found.last());
                }
            }
        }
        Some(found)
    }

    fn direct_star_importers(&self, module: &'a ProjectFile) -> Vec<&'a ProjectFile> {
        let subjects = Subject::naming(module);
        let importers_of = |word| self.files_where(&STAR_IMPORTS, word, &subjects);
        let mut importers: Vec<_> = self.words_for(module).flat_map(importers_of).collect();
        // `from . import *` does not spell its package.
        if module.is_package()
            && let Some(folder) = module.path.parent()
        {
            let inside =
                self.resolver.store.all_files().filter(|file| file.path.starts_with(folder));
            importers.extend(inside.filter(|&file| {
                let source = self.resolver.open(file);
                source.is_none_or(|source| self.holds_in(source, &STAR_IMPORTS, "", &subjects))
            }));
        }
        importers
    }

    /// Whether a file with a star import may use the `name` that it gets from there.
    fn relies_on_star_for(&self, source: &'a Source, name: &str) -> bool {
        let scopes = &self.resolver.scopes;
        let variable = scopes.member(source, None, name);
        let own_import =
            scopes.writes(&variable).iter().find(|write| write.root().is(Kind::Import));
        let is_own =
            |read: Node<'a>| own_import.is_some_and(|&import| scopes.has_run_before(import, read));
        let is_reflective = self.reflection.is_read_by_name_in(source, None) != Answer::No;
        let is_in_text = source.has_word(name);
        // A doctest or a quoted annotation may be the only use.
        let reads = self.global_reads(source, name);
        let is_unseen_use =
            is_in_text && own_import.is_none() && scopes.writes(&variable).is_empty();
        is_reflective || is_unseen_use || !reads.into_iter().all(is_own)
    }

    fn global_reads(&self, source: &'a Source, name: &str) -> Vec<Node<'a>> {
        let scopes = &self.resolver.scopes;
        let variable = scopes.member(source, None, name);
        scopes.occurrences(&variable).iter().copied().filter(|node| node.access().reads()).collect()
    }
}
