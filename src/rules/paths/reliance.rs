//! A fix depends on what its new code uses, as well as on what the old code did.

use crate::evidence::Probe;
use crate::fix::{Doubt, Doubts, Fact};
use crate::rules::Context;
use crate::semantic::{Answer, QualifiedName};
use crate::syntax::{Node, Version};

/// Doubts each of the library `names` that may not be the real one where `site` runs. The new code
/// applies them to a path that starts from `base`.
pub(super) fn check<'a>(
    context: &Context<'a>,
    names: impl IntoIterator<Item = &'static str>,
    site: Node<'a>,
    base: Node<'a>,
    doubts: &mut Doubts,
) {
    let analysis = context.analysis;
    for name in names {
        if analysis.index.is_patched_elsewhere(&QualifiedName::parse(name)) != Answer::No {
            let doubt = Doubt::about_text(Fact::NotPatched, name).at(site.span());
            doubts.add(doubt.with_probes([Probe::Real(name)]));
        }
        if !name.starts_with("pathlib.") {
            continue;
        }
        // patch("app.Path")
        for own_name in analysis.paths.patched_pathlib_names() {
            doubts.add(Doubt::about_text(Fact::NotPatched, own_name.text()));
        }
        let method = name.strip_prefix("pathlib.Path.");
        if method.is_some_and(|method| analysis.paths.may_override(base, method)) {
            doubts.note(Fact::IsPath, base);
        }
    }
}

/// Before 3.12 `Path` calls `str`, which gives `Folder.CACHE` where `join` takes the value.
pub(super) fn may_change_text<'a>(context: &Context<'a>, operand: Node<'a>) -> bool {
    let formats = &context.analysis.formats;
    context.settings.target < Version(12)
        && (formats.may_be_text_enum(operand) || formats.may_override_text(operand))
}
