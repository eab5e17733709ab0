//! `for key in table.keys()` and `key in table.keys()`, without the `.keys()`.

use super::{ViewCall, check_dict};
use crate::fix::{Doubts, Fix, Layout, Reason, Site, Verdict};
use crate::rules::Context;
use crate::semantic::View;
use crate::syntax::Node;

pub(super) fn site<'a>(context: &Context<'a>, keys: ViewCall<'a>) -> Option<Site> {
    if !follows_in(keys.call) {
        return None;
    }
    Some(Site {
        span: keys.call.span(),
        message: "use the dict itself instead of `.keys()`".to_owned(),
        verdict: Verdict::of(rewrite(context, keys)),
    })
}

fn follows_in(call: Node) -> bool {
    let Some(user) = call.user() else { return false };
    if let Some(iteration) = user.as_iteration() {
        return !iteration.is_async && iteration.iterable.bare() == call;
    }
    user.as_comparison().is_some_and(|(_, operator, right)| {
        matches!(operator.as_str(), "in" | "not in") && right.bare() == call
    })
}

fn rewrite<'a>(context: &Context<'a>, keys: ViewCall<'a>) -> Result<(Fix, Doubts), Reason> {
    let doubts = check_dict(context, keys.dict, View::Keys)?;
    Ok((Fix::new([keys.without_view()?], Layout::Code), doubts))
}
