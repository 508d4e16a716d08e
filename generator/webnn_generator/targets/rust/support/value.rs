//! A value whose type is only known when the steps run. Its collections and dictionaries are shared, not copied.

use std::cell::RefCell;
use std::rc::Rc;

use super::*;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Undefined,
    /// An argument that was not given.
    Absent,
    Failure,
    Boolean(bool),
    Number(Number),
    Text(Text),
    /// Part of a message, as opposed to a string that the steps handle.
    Words(String),
    /// "list", "set", "queue" or "map", and what it holds.
    Collection(&'static str, Rc<RefCell<Items>>),
    /// The names of its types, and its members. An operand has the type "operand".
    Record(&'static [&'static str], Rc<RefCell<Members>>),
}

/// The `items` of a map are its keys, and `contents` their values.
#[derive(Clone, Default)]
pub struct Items {
    pub items: List<Value>,
    pub contents: List<Value>,
}

pub type Members = Vec<(&'static str, Option<Value>)>;

pub trait ToValue {
    fn to_value(&self) -> Value;
}

/// A type that the steps handle.
pub trait Item: Inline + PartialEq + ToValue {
    fn from_value(value: &Value) -> Result<Self>;
}

pub fn convert<T: Item>(value: &dyn ToValue) -> Result<T> {
    T::from_value(&value.to_value())
}

macro_rules! scalars {
    ($($variant:ident($type:ty) $inline:literal),*) => {$(
        impl Inline for $type {
            type Array = [Self; $inline];
        }

        impl ToValue for $type {
            fn to_value(&self) -> Value {
                Value::$variant(self.clone())
            }
        }

        impl Item for $type {
            fn from_value(value: &Value) -> Result<Self> {
                if let Value::$variant(inner) = value { Ok(inner.clone()) } else { Err(value.misfit()) }
            }
        }
    )*};
}

scalars!(Boolean(bool) 8, Number(Number) 8, Text(Text) 5);

/// Declares a dictionary as the steps see it: the names of its types, and each member with its IDL name.
macro_rules! record {
    (pub struct $name:ident: $types:tt { $($field:ident as $member:literal: $type:ty,)* }) => {
        #[derive(Clone, PartialEq)]
        pub struct $name {
            $(pub $field: $type,)*
        }

        impl Inline for $name {
            type Array = [Self; 0];
        }

        impl ToValue for $name {
            fn to_value(&self) -> Value {
                Value::record(&$types, vec![$(($member, Member::stored(&self.$field)),)*])
            }
        }

        impl Item for $name {
            fn from_value(_value: &Value) -> Result<Self> {
                Ok(Self { $($field: Member::read(_value, $member)?,)* })
            }
        }
    };
}
pub(crate) use record;

pub trait Member: Sized {
    fn stored(&self) -> Option<Value>;
    fn read(record: &Value, name: &'static str) -> Result<Self>;
}

impl<T: Item> Member for T {
    fn stored(&self) -> Option<Value> {
        Some(self.to_value())
    }

    fn read(record: &Value, name: &'static str) -> Result<Self> {
        T::from_value(record.member(name).present(name)?)
    }
}

impl<T: Item> Member for Option<T> {
    fn stored(&self) -> Option<Value> {
        self.as_ref().map(T::to_value)
    }

    fn read(record: &Value, name: &'static str) -> Result<Self> {
        record.member(name).as_ref().map(T::from_value).transpose()
    }
}

/// For a variable or member that may have no value, and for a value that may be absent or failure.
pub trait Present<T> {
    fn present(&self, name: &'static str) -> Result<&T>;
    fn present_mut(&mut self, name: &'static str) -> Result<&mut T>;
    fn or_word(&self, word: Value) -> Value
    where
        T: ToValue;
}

impl<T> Present<T> for Option<T> {
    #[inline]
    fn present(&self, name: &'static str) -> Result<&T> {
        self.as_ref().ok_or_else(|| unset(name))
    }

    #[inline]
    fn present_mut(&mut self, name: &'static str) -> Result<&mut T> {
        self.as_mut().ok_or_else(|| unset(name))
    }

    fn or_word(&self, word: Value) -> Value
    where
        T: ToValue,
    {
        self.as_ref().map_or(word, T::to_value)
    }
}

#[cold]
fn unset(name: &'static str) -> Error {
    stuck("{} is read, but has no value", &[&text(name)])
}

/// None for absent and for failure.
pub fn unless_word<T: Item>(value: &Value) -> Result<Option<T>> {
    if matches!(value, Value::Absent | Value::Failure) { Ok(None) } else { T::from_value(value).map(Some) }
}

impl<T: Inline> Inline for List<T> {
    type Array = [Self; 0];
}

impl<T: Item> ToValue for List<T> {
    fn to_value(&self) -> Value {
        Value::collection("list", self.iter().map(T::to_value).collect())
    }
}

impl<T: Item> Item for List<T> {
    fn from_value(value: &Value) -> Result<Self> {
        value.cell()?.borrow().items.iter().map(T::from_value).collect()
    }
}

impl Inline for Value {
    type Array = [Self; 0];
}

impl ToValue for Value {
    fn to_value(&self) -> Value {
        self.clone()
    }
}

impl Item for Value {
    fn from_value(value: &Value) -> Result<Self> {
        Ok(value.clone())
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Boolean(a), Self::Boolean(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Collection(_, a), Self::Collection(_, b)) if Rc::ptr_eq(a, b) => true,
            (Self::Collection(first, a), Self::Collection(second, b)) => {
                let (a, b) = (&a.borrow().items, &b.borrow().items);
                match (*first, *second) {
                    _ if a.len() != b.len() => false,
                    ("set", "set") => a.iter().all(|item| b.contains(item)),
                    ("map", "map") => {
                        a.iter().all(|key| self.at(key.clone()).ok() == other.at(key.clone()).ok())
                    }
                    ("list" | "set", "list" | "set") | ("queue", "queue") => a == b,
                    _ => false,
                }
            }
            (Self::Record(_, a), Self::Record(_, b)) => {
                a.borrow().iter().all(|(name, x)| b.borrow().iter().all(|(other, y)| name != other || x == y))
            }
            (Self::Undefined | Self::Absent | Self::Failure, _) => self.kind() == other.kind(),
            _ => false,
        }
    }
}

impl Value {
    pub fn record(types: &'static [&'static str], members: Members) -> Self {
        Self::Record(types, Rc::new(RefCell::new(members)))
    }

    fn collection(kind: &'static str, items: List<Self>) -> Self {
        Self::Collection(kind, Rc::new(RefCell::new(Items { items, contents: List::new() })))
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Undefined => "undefined",
            Self::Absent => "absent",
            Self::Failure => "failure",
            Self::Boolean(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_) | Self::Words(_) => "string",
            Self::Collection(kind, _) => kind,
            Self::Record(["operand"], _) => "operand",
            Self::Record(..) => "dictionary",
        }
    }

    #[cold]
    fn misfit(&self) -> Error {
        stuck("a step needs another kind of value than {}", &[self])
    }

    fn cell(&self) -> Result<&RefCell<Items>> {
        if let Self::Collection(_, cell) = self { Ok(cell) } else { Err(self.misfit()) }
    }

    /// The items are taken out meanwhile, so that nothing is borrowed while the change looks at other values.
    fn change<R>(&self, change: impl FnOnce(&mut Items) -> Result<R>) -> Result<R> {
        let mut items = self.cell()?.take();
        let result = change(&mut items);
        self.cell()?.replace(items);
        result
    }

    pub fn members(&self) -> Members {
        if let Self::Record(_, members) = self { members.borrow().clone() } else { Vec::new() }
    }

    pub fn member(&self, name: &str) -> Option<Self> {
        self.members().into_iter().find(|(own, _)| *own == name)?.1
    }

    pub fn set_member(&self, name: &'static str, value: Self) -> Result<()> {
        let Self::Record(_, members) = self else { return Err(self.misfit()) };
        let mut members = members.borrow_mut();
        match members.iter_mut().find(|(own, _)| *own == name) {
            Some((_, place)) => *place = Some(value),
            None => members.push((name, Some(value))),
        }
        Ok(())
    }

    pub fn size(&self) -> Result<Number> {
        if let Self::Text(whole) = self {
            return Ok(count(whole.chars().count()));
        }
        Ok(self.cell()?.borrow().items.size())
    }

    pub fn has(&self, index: Self) -> Result<bool> {
        let items = &self.cell()?.borrow().items;
        Ok(if self.kind() == "map" {
            items.contains(&index)
        } else {
            convert(&index).is_ok_and(|at| items.has(at))
        })
    }

    pub fn at(&self, index: Self) -> Result<Self> {
        let held = self.cell()?.borrow();
        match self.kind() {
            "map" if !held.items.contains(&index) => Err(stuck("the map has no key {}", &[&index])),
            "map" => held.contents.at(index_of(index, &held.items)?),
            _ => held.items.at(convert(&index)?),
        }
    }

    pub fn set(&self, index: Self, item: Self) -> Result<()> {
        self.change(|held| match self.kind() {
            "map" if held.items.contains(&index) => held.contents.set(index_of(index, &held.items)?, item),
            "map" => {
                held.items.append(index);
                held.contents.append(item);
                Ok(())
            }
            _ => held.items.set(convert(&index)?, item),
        })
    }

    /// A set stays as it is if it has the item.
    fn add(&self, index: Number, item: Self) -> Result<()> {
        self.change(|Items { items, .. }| match self.kind() {
            "set" if items.contains(&item) => Ok(()),
            "list" | "queue" if index == items.size() => {
                items.append(item);
                Ok(())
            }
            _ => items.insert(index, item),
        })
    }

    pub fn append(&self, item: Self) -> Result<()> {
        self.add(self.size()?, item)
    }

    pub fn prepend(&self, item: Self) -> Result<()> {
        spend()?;
        self.add(int(0), item)
    }

    pub fn insert(&self, index: Number, item: Self) -> Result<()> {
        self.add(index, item)
    }

    pub fn extend(&self, items: List<Self>) -> Result<()> {
        each(&items)?.iter().try_for_each(|item| self.append(item.clone()))
    }

    pub fn remove(&self, item: Self) -> Result<()> {
        self.change(|held| {
            if self.kind() == "map" && held.items.contains(&item) {
                held.contents.remove_at(index_of(item.clone(), &held.items)?)?;
            }
            held.items.remove(item)
        })
    }

    pub fn remove_at(&self, index: Number) -> Result<()> {
        self.change(|held| held.items.remove_at(index))
    }

    pub fn sort(&self) -> Result<()> {
        self.change(|held| held.items.sort())
    }

    pub fn reverse(&self) -> Result<()> {
        self.cell()?.borrow_mut().items.reverse();
        Ok(())
    }

    pub fn dequeue(&self) -> Result<Self> {
        spend()?;
        let Ok(first) = self.at(Self::Number(int(0))) else { return Ok(Self::Undefined) };
        self.remove_at(int(0))?;
        Ok(first)
    }
}

pub fn new_set(items: &dyn ToValue) -> Result<Value> {
    let set = Value::collection("set", List::new());
    set.extend(convert(items)?)?;
    Ok(set)
}

pub fn new_queue(items: &dyn ToValue) -> Result<Value> {
    Ok(Value::collection("queue", convert(items)?))
}

/// From keys and values in turn.
pub fn new_map(parts: &dyn ToValue) -> Result<Value> {
    let map = Value::collection("map", List::new());
    for pair in convert::<List<Value>>(parts)?.chunks_exact(2) {
        map.set(pair[0].clone(), pair[1].clone())?;
    }
    Ok(map)
}

pub fn map_values(map: &Value) -> Result<Value> {
    Ok(each(&map.cell()?.borrow().contents)?.to_value())
}

/// One flat list, without what is absent.
pub fn flattened(parts: &dyn ToValue) -> Result<Value> {
    let mut items = List::new();
    for part in convert::<List<Value>>(parts)?.iter() {
        match part.kind() {
            "list" | "set" | "queue" => items.extend(convert(part)?)?,
            "absent" => {}
            _ => items.append(part.clone()),
        }
    }
    Ok(items.to_value())
}

/// A shallow copy.
pub fn clone(value: &dyn ToValue) -> Result<Value> {
    match &value.to_value() {
        Value::Collection(kind, held) => {
            spend_on(held.borrow().items.len())?;
            Ok(Value::Collection(kind, Rc::new(RefCell::clone(held))))
        }
        record @ Value::Record(types, _) if record.kind() == "dictionary" => {
            Ok(Value::record(types, record.members()))
        }
        other => Err(stuck("{} cannot be cloned", &[other])),
    }
}

pub fn is_a(value: &dyn ToValue, name: &Text, item_name: &Text) -> bool {
    match (value.to_value(), name.as_str()) {
        (Value::Collection("list", held), "sequence" | "list") => {
            item_name.is_empty() || held.borrow().items.iter().all(|item| is_a(item, item_name, &text("")))
        }
        (Value::Number(number), "integer") => is_integer(number),
        (Value::Number(number), "bigint") => is_integer(number) && number.as_float().is_none(),
        (Value::Number(number), name) => match range_of(name) {
            Some((low, high)) => !name.contains("int") && is_between(number, low, high),
            None => {
                matches!(name.trim_start_matches("unrestricted "), "number" | "rational" | "double" | "float")
            }
        },
        (Value::Boolean(_), "boolean") | (Value::Text(_), "string" | "DOMString" | "USVString") => true,
        (Value::Record(types, _), name) => types.contains(&name),
        _ => false,
    }
}

/// `kinds` and `item_kinds` are lists of words.
pub fn expect(value: &dyn ToValue, kinds: &str, item_kinds: &str, problem: &Text) -> Result<Value> {
    let value = value.to_value();
    let are_right =
        |items: &[Value]| item_kinds.is_empty() || items.iter().all(|x| item_kinds.contains(x.kind()));
    let are_items_right = match &value {
        Value::Collection("map", held) => are_right(&held.borrow().contents),
        Value::Collection(_, held) => are_right(&held.borrow().items),
        _ => true,
    };
    if kinds.contains(value.kind()) && are_items_right {
        return Ok(value);
    }
    Err(stuck("{}, and is given {}", &[&words(problem), &value]))
}

#[inline]
pub fn after<A, B>(_first: A, value: B) -> B {
    value
}
