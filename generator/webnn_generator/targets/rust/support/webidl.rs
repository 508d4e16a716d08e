//! What is left of Web IDL's conversions where arguments have types, and the way back for results.

use super::*;

const LONGEST_SEQUENCE: usize = 1 << 20;

/// Gives an enum the IDL's spellings.
macro_rules! spellings {
    ($name:ident { $($variant:ident: $text:literal),* $(,)? }) => {
        impl $name {
            /// As the IDL spells it.
            #[inline]
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The value that the IDL spells so.
            #[inline]
            pub fn named(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }
    };
}
pub(crate) use spellings;

/// `place` is the name of an argument or, after a dot, of a member.
#[inline(always)]
pub fn required<A: ?Sized, T>(value: &A, place: &str, convert: impl Fn(&A) -> Result<T>) -> Result<T> {
    convert(value).map_err(|error| error.within(place))
}

#[inline]
pub fn optional<A: ?Sized, T>(
    value: Option<&A>,
    place: &str,
    convert: impl Fn(&A) -> Result<T>,
) -> Result<Option<T>> {
    value.map(|value| required(value, place, convert)).transpose()
}

#[inline(always)]
pub fn sequence<A, T: Inline>(items: &[A], convert: impl Fn(&A) -> Result<T>) -> Result<List<T>> {
    if items.len() > LONGEST_SEQUENCE {
        return Err(Error::new(ErrorKind::Type, "a sequence may have at most 1,048,576 items".to_owned()));
    }
    let converted = |at: usize, item| convert(item).map_err(|error| error.within(&format!("[{at}]")));
    let mut array = T::Array::default();
    if items.len() > array.as_ref().len() {
        return items
            .iter()
            .enumerate()
            .map(|(at, item)| converted(at, item))
            .collect::<Result<_>>()
            .map(List::Long);
    }
    for (at, place) in array.as_mut().iter_mut().enumerate() {
        if let Some(item) = items.get(at) {
            *place = converted(at, item)?;
        }
    }
    Ok(List::Short(items.len(), array))
}

#[inline]
pub fn string(value: &str) -> Text {
    if value.is_empty() { text("") } else { value.to_owned().into() }
}

pub fn finite(value: f64, name: &str) -> Result<Number> {
    if value.is_finite() {
        return Ok(float(value));
    }
    Err(Error::new(ErrorKind::Type, format!("{} is not a finite {name}", float(value))))
}

#[inline]
pub fn whole<T: TryFrom<i128>>(number: Number) -> Result<T> {
    number
        .as_integer()
        .and_then(|value| value.try_into().ok())
        .ok_or_else(|| misfit(&number, "an integer type"))
}

#[cold]
pub fn misfit(value: &dyn ToValue, wanted: &'static str) -> Error {
    stuck("the steps give {}, which does not fit {} of the IDL", &[value, &words(&text(wanted))])
}

pub fn unsupported<T>() -> Result<T> {
    Err(Error::new(ErrorKind::Unsupported, "an IDL type has no counterpart here".to_owned()))
}
