//! The lists of the steps. What the Infra Standard leaves undefined is stuck.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::*;

/// How a short list of this type is kept without an allocation.
pub trait Inline: Clone {
    type Array: Clone + Default + AsRef<[Self]> + AsMut<[Self]>;
}

#[derive(Clone)]
pub enum List<T: Inline> {
    Short(usize, T::Array),
    Long(Vec<T>),
}

impl<T: Inline> List<T> {
    #[inline]
    pub fn new() -> Self {
        Self::Short(0, T::Array::default())
    }

    #[inline(always)]
    pub fn append(&mut self, item: T) {
        if let Self::Short(length, array) = self
            && let Some(place) = array.as_mut().get_mut(*length)
        {
            *place = item;
            *length += 1;
        } else {
            self.as_long(|items| items.push(item));
        }
    }

    #[inline(never)]
    fn as_long<R>(&mut self, change: impl FnOnce(&mut Vec<T>) -> R) -> R {
        let mut items = if let Self::Long(items) = self { std::mem::take(items) } else { self.to_vec() };
        let result = change(&mut items);
        *self = Self::Long(items);
        result
    }

    #[inline]
    pub fn size(&self) -> Number {
        count(self.len())
    }

    #[inline]
    pub fn has(&self, index: Number) -> bool {
        index.as_index().is_some_and(|at| at < self.len())
    }
}

impl<T: Item> List<T> {
    #[inline]
    pub fn at(&self, index: Number) -> Result<T> {
        index.as_index().and_then(|at| self.get(at)).cloned().ok_or_else(|| self.lacks(index))
    }

    #[inline]
    fn checked(&self, index: Number) -> Result<usize> {
        index.as_index().filter(|&at| at < self.len()).ok_or_else(|| self.lacks(index))
    }

    #[cold]
    fn lacks(&self, index: Number) -> Error {
        stuck("the list {} has no index {}", &[self, &index])
    }

    #[inline]
    pub fn set(&mut self, index: Number, item: T) -> Result<()> {
        let at = self.checked(index)?;
        self[at] = item;
        Ok(())
    }

    pub fn prepend(&mut self, item: T) -> Result<()> {
        self.insert(int(0), item)
    }

    pub fn insert(&mut self, index: Number, item: T) -> Result<()> {
        spend_on(1 + self.len() / 256)?;
        let at = if index == self.size() { self.len() } else { self.checked(index)? };
        self.append(item);
        let moved = &mut self[at..];
        if moved.len() > 16 {
            moved.rotate_right(1);
        } else {
            (1..moved.len()).rev().for_each(|to| moved.swap(to - 1, to));
        }
        Ok(())
    }

    pub fn extend(&mut self, items: Self) -> Result<()> {
        spend_on(items.len())?;
        items.iter().for_each(|item| self.append(item.clone()));
        Ok(())
    }

    /// Every equal item, if any.
    pub fn remove(&mut self, item: Value) -> Result<()> {
        spend_on(self.len())?;
        self.as_long(|items| items.retain(|other| other.to_value() != item));
        Ok(())
    }

    pub fn remove_at(&mut self, index: Number) -> Result<()> {
        let at = self.checked(index)?;
        self.as_long(|items| items.remove(at));
        Ok(())
    }

    pub fn sort(&mut self) -> Result<()> {
        *self = convert(&sorted(&convert::<List<Number>>(self)?))?;
        Ok(())
    }
}

impl<T: Inline> Default for List<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Inline> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Short(length, array) => array.as_ref().get(..*length).unwrap_or_default(),
            Self::Long(items) => items,
        }
    }
}

impl<T: Inline> DerefMut for List<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Short(length, array) => array.as_mut().get_mut(..*length).unwrap_or_default(),
            Self::Long(items) => items,
        }
    }
}

impl<T: Inline> FromIterator<T> for List<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::new();
        items.into_iter().for_each(|item| list.append(item));
        list
    }
}

impl<T: Inline, const N: usize> From<[T; N]> for List<T> {
    #[inline]
    fn from(items: [T; N]) -> Self {
        Self::from_iter(items)
    }
}

impl<T: Inline> From<&[T]> for List<T> {
    fn from(items: &[T]) -> Self {
        items.iter().cloned().collect()
    }
}

impl<T: Inline + PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Inline + fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

#[inline]
pub fn count(length: usize) -> Number {
    u32::try_from(length).map_or_else(|_| integer(length as i128), |length| integer(length.into()))
}

#[inline(always)]
pub fn indices(start: Number, stop: Number) -> Result<impl Iterator<Item = Number>> {
    if !(is_integer(start) && is_integer(stop) && start <= stop) {
        return Err(stuck("there is no range from {} to {}", &[&start, &stop]));
    }
    let length = (stop - start).as_index().unwrap_or(usize::MAX);
    spend_on(length)?;
    Ok((0..length as i32).map(move |offset| if start == 0 { int(offset) } else { start + offset }))
}

pub fn range(start: Number, stop: Number) -> Result<List<Number>> {
    Ok(indices(start, stop)?.collect())
}

pub fn range_through(start: Number, stop: Number) -> Result<List<Number>> {
    Ok(indices(start, stop)?.chain([stop + 0]).collect())
}

/// The items as they are now: a loop may change its own collection.
#[inline]
pub fn each<T: Item>(items: &List<T>) -> Result<List<T>> {
    spend_on(items.len())?;
    Ok(items.clone())
}

pub fn concatenated<T: Item>(first: &List<T>, second: &List<T>) -> Result<List<T>> {
    let mut items = each(first)?;
    items.extend(second.clone())?;
    Ok(items)
}

pub fn reversed<T: Item>(items: &List<T>) -> List<T> {
    items.iter().rev().cloned().collect()
}

pub fn sliced<T: Item>(items: &List<T>, start: Number, stop: Number) -> Result<List<T>> {
    indices(start, stop)?.map(|index| items.at(index)).collect()
}

pub fn repeated<T: Item>(times: Number, item: T) -> Result<List<T>> {
    Ok(indices(int(0), times)?.map(|_| item.clone()).collect())
}

pub fn without_last<T: Item>(items: &List<T>, removed: Number) -> Result<List<T>> {
    let kept = removed.as_index().and_then(|removed| items.get(..items.len().checked_sub(removed)?));
    kept.map(List::from).ok_or_else(|| stuck("{} items cannot be removed from {}", &[&removed, items]))
}

#[inline]
pub fn unpacked<T: Item, const N: usize>(items: &List<T>) -> Result<[T; N]> {
    let whole = <&[T; N]>::try_from(&**items);
    whole.cloned().map_err(|_| stuck("{} does not hold {} items", &[items, &count(N)]))
}

pub fn index_of<T: Item>(item: T, items: &List<T>) -> Result<Number> {
    let found = items.iter().position(|other| *other == item);
    found.map(count).ok_or_else(|| stuck("{} is not in {}", &[&item, items]))
}

pub fn has_duplicates<T: Item>(items: &List<T>) -> Result<bool> {
    if items.len() > 64
        && let Ok(numbers) = convert::<List<Number>>(items)
    {
        return Ok(sorted(&numbers).windows(2).any(|pair| pair[0] == pair[1]));
    }
    spend_on(items.len().saturating_mul(items.len() / 2))?;
    Ok(items.iter().enumerate().any(|(at, item)| items[..at].contains(item)))
}

/// Each test is given an item and its position.
#[inline]
fn position<T: Item>(items: &[T], test: impl Fn(T, Number) -> Result<bool>) -> Result<Option<(T, Number)>> {
    for (at, item) in items.iter().enumerate() {
        if test(item.clone(), count(at))? {
            return Ok(Some((item.clone(), count(at))));
        }
    }
    Ok(None)
}

#[inline]
pub fn any<T: Item>(items: &[T], test: impl Fn(T, Number) -> Result<bool>) -> Result<bool> {
    Ok(position(items, test)?.is_some())
}

#[inline]
pub fn all<T: Item>(items: &[T], test: impl Fn(T, Number) -> Result<bool>) -> Result<bool> {
    Ok(position(items, |item, at| Ok(!test(item, at)?))?.is_none())
}

/// The words for the first item that passes.
pub fn first_of<T: Item>(
    items: &[T],
    test: impl Fn(T, Number) -> Result<bool>,
    words: impl Fn(T, Number) -> Result<Value>,
) -> Result<Value> {
    let (item, at) = position(items, test)?.ok_or_else(|| stuck("no item passes", &[]))?;
    words(item, at)
}

/// A value for each item that passes.
pub fn selected<T: Item, R: Item>(
    items: &[T],
    test: impl Fn(T, Number) -> Result<bool>,
    value: impl Fn(T, Number) -> Result<R>,
) -> Result<List<R>> {
    let mut found = List::new();
    for (at, item) in items.iter().enumerate() {
        if test(item.clone(), count(at))? {
            found.append(value(item.clone(), count(at))?);
        }
    }
    Ok(found)
}
