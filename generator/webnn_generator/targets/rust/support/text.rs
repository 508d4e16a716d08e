//! The strings of the steps, which include the values of enums.

use std::borrow::Cow;
use std::ops::Deref;

use super::{Item, List, Result, count, spend_on, stuck};

#[derive(Clone, Default, PartialEq)]
pub struct Text(Cow<'static, str>);

#[inline]
pub const fn text(value: &'static str) -> Text {
    Text(Cow::Borrowed(value))
}

impl Text {
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Text {
    fn from(value: String) -> Self {
        Self(Cow::Owned(value))
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Text {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

pub fn starts_with(whole: &str, part: &str) -> bool {
    whole.starts_with(part)
}

pub fn ends_with(whole: &str, part: &str) -> bool {
    whole.ends_with(part)
}

pub fn has_substring(whole: &str, part: &str) -> bool {
    whole.contains(part)
}

pub fn lowercase(whole: &str) -> Text {
    whole.to_ascii_lowercase().into()
}

pub fn uppercase(whole: &str) -> Text {
    whole.to_ascii_uppercase().into()
}

pub fn characters(whole: &str) -> List<Text> {
    whole.chars().map(|character| character.to_string().into()).collect()
}

pub fn joined(parts: &[Text], separator: &str) -> Result<Text> {
    parts.iter().try_for_each(|part| spend_on(part.len() + separator.len()))?;
    Ok(parts.iter().map(Text::as_str).collect::<Vec<_>>().join(separator).into())
}

/// The sizes of two dimensions that a layout such as "nchw" names by their initials.
pub fn named_dimensions<T: Item>(
    first: &Text,
    second: &Text,
    shape: &List<T>,
    layout: &Text,
) -> Result<List<T>> {
    let axis = |name: &Text| layout.chars().position(|letter| name.starts_with(letter));
    let (Some(a), Some(b)) = (axis(first), axis(second)) else {
        return Err(stuck("the layout {} has no {} and {}", &[layout, first, second]));
    };
    Ok(List::from([shape.at(count(a))?, shape.at(count(b))?]))
}
