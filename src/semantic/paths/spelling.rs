//! What is known of the text of a path, as far as `Path` would change it.

use crate::semantic::Answer;
use crate::syntax::{Literal, Node, Part};

/// Stands for text that is not known, in a sketch of a string.
pub(super) const GAP: char = '\0';

#[derive(Clone, Copy)]
pub struct PathSpelling {
    /// `str(Path(text)) == text` on POSIX, and it is not `"."`.
    pub is_tidy: Answer,
    /// It is not empty, and ends in neither a slash nor a `.` part. The root counts too.
    pub ends_in_name: Answer,
    /// A `/` is written in it, which `Path` turns into `\` on Windows.
    pub has_slash: bool,
    /// A `..` part is written in it.
    pub has_dot_dot: bool,
    /// `splitext` and `.suffix` agree on its last part.
    pub has_plain_suffix: bool,
}

impl Default for PathSpelling {
    fn default() -> Self {
        Self {
            is_tidy: Answer::Unknown,
            ends_in_name: Answer::Unknown,
            has_slash: false,
            has_dot_dot: false,
            has_plain_suffix: false,
        }
    }
}

impl PathSpelling {
    pub(super) fn tidy() -> Self {
        Self { is_tidy: Answer::Yes, ends_in_name: Answer::Yes, ..Self::default() }
    }

    pub(super) fn tidy_if(is_tidy: bool) -> Self {
        if is_tidy { Self::tidy() } else { Self::default() }
    }

    /// The spelling of a text whose unknown parts are each a [`GAP`].
    pub(super) fn of_sketch(sketch: &str) -> Self {
        // A URL, or a path that is meant for Windows alone.
        if sketch.contains(['\\', ':']) {
            return Self { is_tidy: Answer::No, ends_in_name: Answer::No, ..Self::default() };
        }
        let is_dropped = |part: &str| matches!(part, "" | ".");
        let parts = || sketch.strip_prefix('/').unwrap_or(sketch).split('/');
        let last = parts().next_back().unwrap_or_default();
        let ends_in_name = match last.rsplit_once(GAP) {
            None if is_dropped(last) => Answer::No,
            Some((_, known)) if is_dropped(known) => Answer::Unknown,
            _ => Answer::Yes,
        };
        let is_tidy = if parts().any(is_dropped) {
            Answer::No
        } else if sketch.contains(GAP) {
            Answer::Unknown
        } else {
            Answer::Yes
        };
        Self {
            is_tidy,
            ends_in_name,
            has_slash: sketch.contains('/'),
            has_dot_dot: parts().any(|part| part == ".."),
            has_plain_suffix: !(last.contains(GAP)
                || last.ends_with('.')
                || last.starts_with("..")),
        }
    }

    /// The spelling of `os.path.join(self, last)`.
    pub(super) fn joined(self, last: Self) -> Self {
        let is_tidy = match (self.is_tidy, last.is_tidy) {
            (Answer::No, _) | (_, Answer::No) => Answer::No,
            (Answer::Yes, Answer::Yes) => Answer::Yes,
            _ => Answer::Unknown,
        };
        Self {
            is_tidy,
            has_slash: self.has_slash || last.has_slash,
            has_dot_dot: self.has_dot_dot || last.has_dot_dot,
            ..last
        }
    }

    /// The spelling of `str(Path(self))`.
    pub(super) fn tidied(self) -> Self {
        Self {
            has_dot_dot: self.has_dot_dot,
            has_plain_suffix: self.has_plain_suffix && self.ends_in_name == Answer::Yes,
            ..Self::tidy_if(self.ends_in_name == Answer::Yes)
        }
    }

    /// What holds of a text that is one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        let agreed = |one: Answer, two: Answer| if one == two { one } else { Answer::Unknown };
        Self {
            is_tidy: agreed(self.is_tidy, other.is_tidy),
            ends_in_name: agreed(self.ends_in_name, other.ends_in_name),
            has_slash: self.has_slash || other.has_slash,
            has_dot_dot: self.has_dot_dot || other.has_dot_dot,
            has_plain_suffix: self.has_plain_suffix && other.has_plain_suffix,
        }
    }
}

/// The text of a `str` literal or an f-string, with a [`GAP`] for each field.
pub(super) fn sketch_of_string(string: Node) -> Option<String> {
    let tokens = string.bare().string_tokens();
    if tokens.is_empty() {
        return None;
    }
    let mut sketch = String::new();
    for token in tokens {
        let literal = Literal::new(token.text);
        if literal.is_bytes() || literal.is_template() {
            return None;
        }
        sketch.extend(literal.parts().into_iter().map(|part| match part {
            Part::Char(known) | Part::Escape(_, Some(known)) => known,
            Part::Escape(_, None) | Part::Field(_) => GAP,
        }));
    }
    Some(sketch)
}

/// A `%` template with a [`GAP`] for each conversion, and the letters of those conversions.
pub(super) fn read_percent_template(template: &str) -> (String, Vec<char>) {
    let (mut sketch, mut conversions) = (String::new(), Vec::new());
    let mut rest = template.chars().peekable();
    while let Some(next) = rest.next() {
        if next != '%' || rest.next_if_eq(&'%').is_some() {
            sketch.push(next);
            continue;
        }
        // `%(name)s`
        if rest.next_if_eq(&'(').is_some() {
            rest.find(|&closer| closer == ')');
        }
        conversions.extend(rest.find(char::is_ascii_alphabetic));
        sketch.push(GAP);
    }
    (sketch, conversions)
}

/// A `str.format` template with a [`GAP`] for each field, and what is between each field's braces.
pub(super) fn read_format_template(template: &str) -> (String, Vec<String>) {
    let (mut sketch, mut fields) = (String::new(), Vec::new());
    let mut rest = template.chars().peekable();
    while let Some(next) = rest.next() {
        if next == '{' && rest.next_if_eq(&'{').is_none() {
            fields.push(rest.by_ref().take_while(|&closer| closer != '}').collect());
            sketch.push(GAP);
        } else {
            sketch.push(if next == '}' { GAP } else { next });
        }
    }
    (sketch, fields)
}
