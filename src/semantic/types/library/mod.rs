//! The types of builtins and of the standard library. Tests check these tables against CPython.

mod methods;
mod results;

pub use methods::{attribute, is_text_method, is_tuple_attribute, method};
pub use results::{annotated, constant, result};
