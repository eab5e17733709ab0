//! The path rules. They build on each other's results, so they run together.

pub mod absolute_before_parent;
pub mod abspath_to_absolute;
mod chains;
pub mod nested_dirname;
pub mod pardir_to_dirname;
pub mod parent_chain;
mod reliance;
mod render;
mod style;
mod subject;
mod trigger;
pub mod use_pathlib;
mod writer;

pub use style::PathStyle;

use super::{Context, RuleId};
use crate::fix::Site;

#[derive(Clone, Copy)]
pub enum PathRule {
    /// Rewrites one expression, which then goes to the next such rule.
    Chain(&'static chains::ChainRule),
    /// Continues from those, over whole variables.
    Variables,
}

/// The sites of the selected `rules`, which are in order.
pub fn check(context: &Context, rules: &[(RuleId, PathRule)]) -> Vec<(RuleId, Site)> {
    let (mut chain_rules, mut webs) = (Vec::new(), Vec::new());
    for &(id, rule) in rules {
        match rule {
            PathRule::Chain(rule) => chain_rules.push((id, rule)),
            PathRule::Variables => {
                let sites = use_pathlib::check(context, id, &chain_rules);
                webs.extend(sites.into_iter().map(|site| (id, site)));
            }
        }
    }
    use_pathlib::merge(chains::check(context, &chain_rules), webs)
}
