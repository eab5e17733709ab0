//! The kinds of value that an expression may have, as a set of bits.

use crate::semantic::Answer;
use crate::semantic::library::Overrides;
use crate::syntax::Version;

bitflags::bitflags! {
    /// No flag at all means "no value found yet".
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Type: u32 {
        const STR = 1;
        const BYTES = 1 << 1;
        const INT = 1 << 2;
        const BOOL = 1 << 3;
        const FLOAT = 1 << 4;
        const NONE = 1 << 5;
        const LIST = 1 << 6;
        const SET = 1 << 7;
        const DICT = 1 << 8;
        const TUPLE = 1 << 9;
        /// A `pathlib.Path`, which can reach the file system.
        const PATH = 1 << 10;
        const PURE_PATH = 1 << 11;
        /// Something else.
        const OBJECT = 1 << 12;
        /// Each of the other kinds may be a subclass.
        const SUBCLASS = 1 << 13;
        /// Not a kind but a sign: the value may come from a `/`, a float or a clock.
        const FRACTION = 1 << 14;
        /// A sign too: only an annotation or `isinstance` shows a kind, so it may be a little wrong.
        const DECLARED = 1 << 15;
        /// More signs: the [`Overrides`] of each class that the value was found to come from.
        const OVERRIDES = 0xffff << 16;
        const SIGNS = Self::FRACTION.bits() | Self::DECLARED.bits() | Self::OVERRIDES.bits();

        const UNKNOWN = (1 << 14) - 1;
        /// A float, with its sign.
        const REAL = Self::FLOAT.bits() | Self::FRACTION.bits();
        const ANY_PATH = Self::PATH.bits() | Self::PURE_PATH.bits();
        const INTEGER = Self::INT.bits() | Self::BOOL.bits();
        const NUMBER = Self::INTEGER.bits() | Self::FLOAT.bits();
        const SCALAR = Self::NUMBER.bits() | Self::STR.bits() | Self::BYTES.bits() | Self::NONE.bits();
        const COLLECTION = Self::LIST.bits() | Self::SET.bits() | Self::DICT.bits() | Self::TUPLE.bits();
    }
}

impl From<Overrides> for Type {
    fn from(overrides: Overrides) -> Self {
        Self::from_bits_retain(u32::from(overrides.bits()) << 16)
    }
}

impl Type {
    pub(in crate::semantic) fn overrides(self) -> Overrides {
        Overrides::from_bits_truncate((self.bits() >> 16) as u16)
    }

    /// Whether every value is one of `kinds` or a subclass of one.
    pub fn is(self, kinds: Self) -> bool {
        self.is_exactly(kinds | Self::SUBCLASS)
    }

    /// Whether every value is one of `kinds`, and no subclass.
    pub fn is_exactly(self, kinds: Self) -> bool {
        (kinds | Self::SIGNS).contains(self)
    }

    /// Whether the value is one of `kinds`.
    pub fn answer(self, kinds: Self) -> Answer {
        if self.is(kinds) {
            return Answer::Yes;
        }
        Answer::no_if(!self.intersects(kinds))
    }

    /// Whether next to nothing is known: at most, that the value is no tuple.
    pub fn is_unknown(self) -> bool {
        (self | Self::TUPLE).contains(Self::UNKNOWN)
    }

    pub(super) fn has_no_value(self) -> bool {
        self.is(Self::empty())
    }

    pub fn is_immutable(self) -> bool {
        // An annotation of `bytes` admits a `bytearray`.
        if self.contains(Self::BYTES | Self::DECLARED) {
            return false;
        }
        self.is(Self::SCALAR) || self.is_exactly(Self::SCALAR | Self::ANY_PATH)
    }

    /// Whether `format(x)` is proved to give `str(x)`. Enums mixed with `str` or `int` differ before 3.11.
    pub fn formats_as_str(self, target: Version) -> bool {
        self.is_exactly(Self::SCALAR | Self::COLLECTION | Self::ANY_PATH)
            || (target >= Version(11) && self.is(Self::SCALAR - Self::BYTES))
    }

    /// The result of `left operator right`.
    pub(super) fn of_operation(left: Self, operator: &str, right: Self) -> Self {
        // No operator takes `None`, but for the formatting that `%` does.
        let right = if operator == "%" { right } else { right - Self::NONE };
        let left = left - Self::NONE;
        if left.has_no_value() || right.has_no_value() {
            return Self::empty();
        }
        let either = left | right;
        let inherited = either & (Self::SUBCLASS | Self::SIGNS);
        match operator {
            "+" | "-" | "*" | "//" | "%" | "<<" | ">>" if either.is(Self::INTEGER) => {
                Self::INT | (either & Self::DECLARED)
            }
            "&" | "|" | "^" if either.is(Self::INTEGER) => either | Self::INT,
            "/" if either.is(Self::NUMBER) => Self::REAL | inherited,
            "+" | "-" | "*" | "//" | "%" if either.is(Self::NUMBER) => {
                Self::INT | Self::REAL | inherited
            }
            "**" if either.is(Self::INTEGER) => Self::INT | Self::REAL,
            "**" if either.is(Self::NUMBER) => Self::NUMBER | Self::OBJECT | Self::FRACTION,
            "+" if either.is(Self::STR | Self::BYTES) || either.is_exactly(Self::LIST) => either,
            "*" if left.is(Self::STR) && right.is(Self::INTEGER) => left,
            "*" if left.is(Self::INTEGER) && right.is(Self::STR) => right,
            "*" if left.is_exactly(Self::LIST) && right.is(Self::INTEGER) => left,
            "-" | "&" | "|" | "^" if either.is_exactly(Self::SET) => left,
            "%" if left.is(Self::STR) => left,
            "/" if left.is(Self::ANY_PATH) => left,
            "/" => Self::UNKNOWN | Self::FRACTION | inherited,
            _ => Self::UNKNOWN | inherited,
        }
    }
}
