//! A value: its kinds, and what is known of its class or its contents.

use std::rc::Rc;

use super::Type;
use crate::semantic::library::Overrides;
use crate::syntax::Node;

/// Contents are described this deep and no deeper, so that `x = (x,)` in a loop settles.
const DEEPEST_CONTENTS: usize = 3;

/// A class of the library whose members we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Pattern,
    Match,
    Hash,
    Uuid,
    Date,
    Duration,
    /// Also a `LoggerAdapter` around one.
    Logger,
}

#[derive(Clone, PartialEq)]
pub struct Value<'a> {
    pub kinds: Type,
    /// It describes every kind of the value but `None`.
    pub(super) detail: Detail<'a>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Detail<'a> {
    Plain,
    /// An instance of the class with this header, or of a subclass.
    Instance(Node<'a>),
    /// That class itself, or a subclass.
    Class(Node<'a>),
    Library(Class),
    Tuple(Rc<[Value<'a>]>),
    Container(Rc<Container<'a>>),
    Awaitable(Rc<Value<'a>>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Container<'a> {
    /// What iterating gives.
    pub item: Value<'a>,
    pub lookup: Lookup<'a>,
    /// An annotation says so, or nothing can be put in. Otherwise it only describes how it was made.
    pub is_trusted: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Lookup<'a> {
    Unknown,
    ByPosition,
    /// A mapping's values.
    ByKey(Value<'a>),
}

impl From<Type> for Value<'_> {
    fn from(kinds: Type) -> Self {
        Self::of(kinds)
    }
}

impl<'a> Value<'a> {
    pub const UNKNOWN: Self = Self::of(Type::UNKNOWN);
    /// No value has been found yet.
    pub const NOTHING: Self = Self::of(Type::empty());

    pub const fn of(kinds: Type) -> Self {
        Self { kinds, detail: Detail::Plain }
    }

    pub fn of_library_class(class: Class) -> Self {
        Self { kinds: Type::OBJECT, detail: Detail::Library(class) }
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        let parts = parts.into_iter().map(|part| part.cut_to(DEEPEST_CONTENTS - 1)).collect();
        Self { kinds: Type::TUPLE, detail: Detail::Tuple(parts) }
    }

    pub fn iterable(kinds: Type, item: Self) -> Self {
        Self::container(kinds, item, Lookup::Unknown)
    }

    pub fn sequence(kinds: Type, item: Self) -> Self {
        Self::container(kinds, item, Lookup::ByPosition)
    }

    pub fn mapping(kinds: Type, key: Self, value: Self) -> Self {
        Self::container(kinds, key, Lookup::ByKey(value))
    }

    fn container(kinds: Type, item: Self, lookup: Lookup<'a>) -> Self {
        let container = Container { item, lookup, is_trusted: kinds == Type::TUPLE };
        Self { kinds, detail: Detail::Container(Rc::new(container)) }.cut_to(DEEPEST_CONTENTS)
    }

    pub fn trusted(mut self) -> Self {
        if let Detail::Container(container) = &mut self.detail {
            Rc::make_mut(container).is_trusted = true;
        }
        self
    }

    pub fn library_class(&self) -> Option<Class> {
        match self.detail {
            Detail::Library(class) => Some(class),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<Node<'a>> {
        match self.detail {
            Detail::Instance(class) => Some(class),
            _ => None,
        }
    }

    pub fn or(self, kinds: Type) -> Self {
        self.join(&kinds.into())
    }

    /// Whether nothing is known of it but signs, so that no patch could make it less certain.
    pub fn is_unknown(&self) -> bool {
        self.kinds.contains(Type::UNKNOWN) && self.detail == Detail::Plain
    }

    /// For a value that comes from a class with `overrides`, and may be one of its instances.
    pub fn coming_from(mut self, overrides: Overrides) -> Self {
        if self.kinds.intersects(Type::OBJECT | Type::SUBCLASS) {
            self.kinds |= overrides.into();
        }
        self
    }

    pub fn without(self, kinds: Type) -> Self {
        Self { kinds: self.kinds - kinds, ..self }
    }

    /// A value that may be either of two.
    pub fn join(self, other: &Self) -> Self {
        let kinds = self.kinds | other.kinds;
        let detail = if other.kinds.is(Type::NONE) {
            self.detail
        } else if self.kinds.is(Type::NONE) {
            other.detail.clone()
        } else {
            join_details(&self, other)
        };
        Self { kinds, detail }
    }

    pub fn any_of(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().fold(Self::NOTHING, |all, value| all.join(&value))
    }

    /// What iterating over it gives.
    pub fn item(&self) -> Self {
        let kinds = self.kinds - Type::NONE;
        match &self.detail {
            _ if kinds.has_no_value() => Self::NOTHING,
            Detail::Tuple(parts) => Self::any_of(parts.iter().cloned()),
            Detail::Container(container) => container.item.clone(),
            _ if kinds.is(Type::STR) => kinds.into(),
            _ if kinds.is(Type::BYTES) => Type::INT.into(),
            _ => Self::UNKNOWN.coming_from(kinds.overrides()),
        }
    }

    /// One of the `count` parts that it unpacks into.
    pub fn part(&self, position: usize, count: usize) -> Self {
        match &self.detail {
            Detail::Tuple(parts) if parts.len() == count => parts[position].clone(),
            _ => self.item(),
        }
    }

    /// The values of a mapping.
    pub fn mapped(&self) -> Option<&Self> {
        match &self.detail {
            Detail::Container(container) => match &container.lookup {
                Lookup::ByKey(value) => Some(value),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it is a tuple with a known number of parts.
    pub fn has_fixed_length(&self) -> bool {
        self.kinds.is(Type::TUPLE) && matches!(self.detail, Detail::Tuple(_))
    }

    pub fn is_sequence(&self) -> bool {
        match &self.detail {
            Detail::Tuple(_) => true,
            Detail::Container(container) => container.lookup == Lookup::ByPosition,
            _ => false,
        }
    }

    /// What is still known once other code can reach the value, and so put anything into its lists.
    pub fn shared(self) -> Self {
        match &self.detail {
            Detail::Container(container) if !container.is_trusted => self.kinds.into(),
            _ => self.with_shared_contents(),
        }
    }

    /// What is still known if other code can reach only the things in it.
    pub fn with_shared_contents(self) -> Self {
        self.map_contents(&Self::shared)
    }

    fn cut_to(self, depth: usize) -> Self {
        match (depth, &self.detail) {
            (0, Detail::Tuple(_) | Detail::Container(_) | Detail::Awaitable(_)) => {
                self.kinds.into()
            }
            _ => self.map_contents(&|inner| inner.cut_to(depth - 1)),
        }
    }

    pub(super) fn awaitable(result: Self) -> Self {
        let result = Rc::new(result.cut_to(DEEPEST_CONTENTS - 1));
        Self { kinds: Type::OBJECT, detail: Detail::Awaitable(result) }
    }

    fn map_contents(self, change: &dyn Fn(Self) -> Self) -> Self {
        let detail = match self.detail {
            Detail::Tuple(parts) => Detail::Tuple(parts.iter().cloned().map(change).collect()),
            Detail::Awaitable(result) => Detail::Awaitable(Rc::new(change((*result).clone()))),
            Detail::Container(container) => {
                let Container { item, lookup, is_trusted } = (*container).clone();
                let lookup = match lookup {
                    Lookup::ByKey(value) => Lookup::ByKey(change(value)),
                    other => other,
                };
                Detail::Container(Rc::new(Container { item: change(item), lookup, is_trusted }))
            }
            other => other,
        };
        Self { kinds: self.kinds, detail }
    }

    /// A tuple of fixed length seen as a container.
    fn as_container(&self) -> Option<Container<'a>> {
        match &self.detail {
            Detail::Container(container) => Some((**container).clone()),
            Detail::Tuple(_) => {
                Some(Container { item: self.item(), lookup: Lookup::ByPosition, is_trusted: true })
            }
            _ => None,
        }
    }
}

fn join_details<'a>(first: &Value<'a>, second: &Value<'a>) -> Detail<'a> {
    match (&first.detail, &second.detail) {
        (same, other) if same == other => return same.clone(),
        (Detail::Tuple(ours), Detail::Tuple(theirs)) if ours.len() == theirs.len() => {
            let parts = ours.iter().zip(theirs.iter()).map(|(our, their)| our.clone().join(their));
            return Detail::Tuple(parts.collect());
        }
        (Detail::Awaitable(ours), Detail::Awaitable(theirs)) => {
            return Detail::Awaitable(Rc::new((**ours).clone().join(theirs)));
        }
        _ => {}
    }
    let (Some(ours), Some(theirs)) = (first.as_container(), second.as_container()) else {
        return Detail::Plain;
    };
    let lookup = match (ours.lookup, &theirs.lookup) {
        (Lookup::ByPosition, Lookup::ByPosition) => Lookup::ByPosition,
        (Lookup::ByKey(our), Lookup::ByKey(their)) => Lookup::ByKey(our.join(their)),
        _ => Lookup::Unknown,
    };
    let is_trusted = ours.is_trusted && theirs.is_trusted;
    Detail::Container(Rc::new(Container { item: ours.item.join(&theirs.item), lookup, is_trusted }))
}
