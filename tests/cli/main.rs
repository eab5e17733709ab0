//! Tests that drive the real binary. They share one executable so that it is linked once.

mod support;

mod baseline;
mod collection_properties;
mod command;
mod doubts;
mod encodings;
mod evidence;
mod formats;
mod identity;
mod import_properties;
mod imports;
mod layers;
mod limits;
mod logging_properties;
mod notebooks;
mod observe;
mod observe_collections;
#[cfg(unix)]
mod observe_losses;
mod other_tools;
mod pages;
mod project_extent;
mod project_rules;
mod properties;
mod renames;
mod review;
mod server;
mod settings;
mod snapshot;
mod string_properties;
mod strings;
mod suppression;
mod syntax;
mod target;
#[cfg(unix)]
mod unix;
mod walking;
mod webs;
#[cfg(windows)]
mod windows;
mod writing;
