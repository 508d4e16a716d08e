//! Exact arithmetic.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use super::integer::Integer::{self, Small};
use super::{List, Result, Text, stuck, with_state};

const MOST_BITS: usize = 4096;
const SAFE: f64 = 9007199254740992.0;
/// It is 1.5 * 2^52. Adding it rounds a double to an integer, which then stands in the low bits.
const ROUNDING: f64 = 6755399441055744.0;

/// A finite double stands for exactly its own value. Any other number is `Held` until the call ends, and
/// this is a NaN whose spare bits say where. So it can be copied, and common arithmetic stays in registers.
#[derive(Clone, Copy, Default)]
pub struct Number(f64);

#[derive(Clone)]
pub enum Held {
    /// A value that the IDL or a cast has made floating-point, so it may be NaN, infinite or -0.
    Float(f64),
    /// In lowest terms, with a positive denominator.
    Ratio(Integer, Integer),
}

#[inline]
pub const fn int(value: i32) -> Number {
    Number(value as f64)
}

#[inline]
pub fn integer(value: i128) -> Number {
    if value.unsigned_abs() < 1 << 53 { Number(value as i64 as f64) } else { ratio(Small(value), Small(1)) }
}

pub fn float(value: f64) -> Number {
    hold(Held::Float(value))
}

/// For a constant, from its decimal digits.
pub fn fraction(numerator: &str, denominator: &str) -> Number {
    let parsed = |text: &str| {
        let digits = text.chars().filter_map(|digit| digit.to_digit(10));
        let size = digits.fold(Small(0), |total, digit| total.times(&Small(10)).plus(&Small(digit.into())));
        if text.starts_with('-') { size.negated() } else { size }
    };
    ratio(parsed(numerator), parsed(denominator))
}

fn hold(held: Held) -> Number {
    with_state(|state| {
        state.numbers.push(held);
        Number(f64::from_bits(f64::NAN.to_bits() | state.numbers.len() as u64))
    })
}

/// The denominator is positive.
fn ratio(mut numerator: Integer, mut denominator: Integer) -> Number {
    if denominator != Small(1) {
        let (mut common, mut rest) = (denominator.clone(), numerator.divided(&denominator).1);
        while rest.sign().is_gt() {
            (rest, common) = (common.divided(&rest).1, rest);
        }
        (numerator, denominator) = (numerator.divided(&common).0, denominator.divided(&common).0);
    }
    if denominator == Small(1) && numerator.bits() <= 53 {
        return Number(numerator.as_double());
    }
    hold(Held::Ratio(numerator, denominator))
}

impl Number {
    fn held<T>(self, look: impl FnOnce(&Held) -> Option<T>) -> Option<T> {
        let position = (self.0.to_bits() as u32 as usize).checked_sub(1).filter(|_| self.0.is_nan())?;
        with_state(|state| state.numbers.get(position).and_then(look))
    }

    pub fn as_float(self) -> Option<f64> {
        self.held(|held| if let Held::Float(value) = held { Some(*value) } else { None })
    }

    /// Its value, unless it is a `Ratio`.
    #[inline]
    pub fn as_exact_double(self) -> Option<f64> {
        if self.0.is_nan() { self.as_float() } else { Some(self.0) }
    }

    pub fn as_double(self) -> f64 {
        self.as_exact_double().unwrap_or_else(|| {
            let (numerator, denominator) = self.parts();
            numerator.as_double() / denominator.as_double()
        })
    }

    #[inline]
    fn as_small(self) -> Option<i64> {
        is_whole(self.0).then(|| (self.0 + ROUNDING).to_bits() as i64 - ROUNDING.to_bits() as i64)
    }

    #[inline]
    pub fn as_integer(self) -> Option<i128> {
        self.as_small().map(i128::from).or_else(|| self.as_large())
    }

    #[cold]
    fn as_large(self) -> Option<i128> {
        match self.parts() {
            (Small(value), Small(1)) if is_integer(self) => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn as_index(self) -> Option<usize> {
        self.as_integer()?.try_into().ok()
    }

    /// Its numerator and denominator. `exact` keeps NaN and the infinities from here.
    pub fn parts(self) -> (Integer, Integer) {
        if let Some(whole) = self.as_small() {
            return (Small(whole.into()), Small(1));
        }
        let stored =
            self.held(|held| if let Held::Ratio(n, d) = held { Some((n.clone(), d.clone())) } else { None });
        stored.unwrap_or_else(|| {
            let mut value = self.as_exact_double().filter(|value| value.is_finite()).unwrap_or(0.0);
            let (mut up, mut down) = (0, 0);
            while value.fract() != 0.0 {
                (value, down) = (value * 2.0, down + 1);
            }
            while value.abs() >= SAFE {
                (value, up) = (value / 2.0, up + 1);
            }
            (Small(value as i128).times(&Integer::power_of_two(up)), Integer::power_of_two(down))
        })
    }

    #[cold]
    #[inline(never)]
    fn compared(self, other: Self) -> Option<Ordering> {
        let (x, y) = (self.as_exact_double(), other.as_exact_double());
        if (x.is_some() && y.is_some()) || !x.or(y).unwrap_or(0.0).is_finite() {
            return x.unwrap_or(0.0).partial_cmp(&y.unwrap_or(0.0));
        }
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        Some(a.times(&d).plus(&c.times(&b).negated()).sign())
    }

    #[cold]
    fn plus(self, other: Self) -> Self {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        ratio(a.times(&d).plus(&c.times(&b)), b.times(&d))
    }

    #[cold]
    fn times(self, other: Self) -> Self {
        if other.0 == 1.0 && self.as_float().is_none() {
            return self;
        }
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        ratio(a.times(&c), b.times(&d))
    }

    #[cold]
    fn negated(self) -> Self {
        self.as_float().map_or_else(|| self.times(int(-1)), |value| float(-value))
    }
}

/// The same as by way of `partial_cmp`, but each is one instruction for two doubles.
macro_rules! orderings {
    ($other:ty) => {
        orderings!($other: lt <, le <=, gt >, ge >=);
    };
    ($other:ty: $($name:ident $relation:tt),*) => {$(
        #[inline]
        fn $name(&self, other: &$other) -> bool {
            let other = Number::from(*other);
            if self.0.is_nan() || other.0.is_nan() {
                return self.compared(other).is_some_and(|order| order $relation Ordering::Equal);
            }
            self.0 $relation other.0
        }
    )*};
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
            || ((self.0.is_nan() || other.0.is_nan()) && self.compared(*other) == Some(Ordering::Equal))
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0).or_else(|| self.compared(*other))
    }

    orderings!(Self);
}

impl PartialEq<i32> for Number {
    #[inline]
    fn eq(&self, other: &i32) -> bool {
        *self == int(*other)
    }
}

impl PartialOrd<i32> for Number {
    #[inline]
    fn partial_cmp(&self, other: &i32) -> Option<Ordering> {
        self.partial_cmp(&int(*other))
    }

    orderings!(i32);
}

impl From<i32> for Number {
    #[inline]
    fn from(value: i32) -> Self {
        int(value)
    }
}

impl<T: Into<Number>> Add<T> for Number {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        let total = self.0 + other.0;
        if total - self.0 == other.0 && total - other.0 == self.0 { Self(total) } else { self.plus(other) }
    }
}

impl<T: Into<Number>> Sub<T> for Number {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl<T: Into<Number>> Mul<T> for Number {
    type Output = Self;

    #[inline]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let product = self.0 * other.0;
        let is_exact = is_whole(self.0) && is_whole(other.0) && product.abs() < SAFE;
        if is_exact { Self(product) } else { self.times(other) }
    }
}

impl Neg for Number {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        if self.0.is_nan() { self.negated() } else { Self(-self.0) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = self.as_float() else {
            return match self.parts() {
                (whole, Small(1)) if whole.bits() > 256 => {
                    write!(formatter, "an integer of {} bits", whole.bits())
                }
                (whole, Small(1)) => write!(formatter, "{whole}"),
                (numerator, denominator) => write!(formatter, "{numerator}/{denominator}"),
            };
        };
        let text = format!("{value:?}").to_lowercase();
        match text.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
            Some((digits, Ok(exponent))) => write!(formatter, "{digits}e{exponent:+03}"),
            _ => formatter.write_str(&text),
        }
    }
}

/// Whether it is an integer. It may deny that of one above 2^51.
#[inline]
fn is_whole(value: f64) -> bool {
    (value + ROUNDING) - ROUNDING == value && value.abs() < SAFE / 4.0
}

#[inline]
pub fn is_integer(number: Number) -> bool {
    #[cold]
    fn is_any_integer(number: Number) -> bool {
        number.as_exact_double().map_or_else(|| number.parts().1 == Small(1), |value| value.fract() == 0.0)
    }
    is_whole(number.0) || is_any_integer(number)
}

pub fn is_nan(number: Number) -> bool {
    number.as_float().is_some_and(f64::is_nan)
}

pub fn is_negative_zero(number: Number) -> bool {
    number.as_float().is_some_and(|value| value == 0.0 && value.is_sign_negative())
}

pub fn is_negative(number: Number) -> bool {
    number < 0 || is_negative_zero(number)
}

#[inline]
pub fn is_between(number: Number, low: Number, high: Number) -> bool {
    is_integer(number) && number >= low && number <= high
}

pub fn exact(number: Number) -> Result<Number> {
    match number.as_float() {
        Some(value) if value.is_finite() => Ok(Number(value)),
        Some(_) => Err(stuck("there is no arithmetic on {}", &[&number])),
        None => Ok(number),
    }
}

/// For a number that a loop could make ever longer.
#[inline]
pub fn bounded(number: Number) -> Result<Number> {
    if number.0.is_nan() && bits_of(number) > MOST_BITS { Err(too_long()) } else { Ok(number) }
}

#[cold]
fn bits_of(number: Number) -> usize {
    let (numerator, denominator) = number.parts();
    numerator.bits().max(denominator.bits())
}

#[cold]
fn too_long() -> super::Error {
    stuck("a number has grown past 4096 bits", &[])
}

#[inline]
pub fn divide(dividend: Number, divisor: Number) -> Result<Number> {
    let quotient = dividend.0 / divisor.0;
    // If 2^16 times the product is an integer below 2^53, the test of the product is exact.
    let is_exact = is_whole(quotient * 65536.0) && is_whole(divisor.0) && dividend.0.abs() < SAFE / 131072.0;
    if is_exact && quotient * divisor.0 == dividend.0 {
        Ok(Number(quotient))
    } else {
        divide_any(dividend, divisor)
    }
}

fn divide_any(dividend: Number, divisor: Number) -> Result<Number> {
    let ((a, b), (c, d)) = (dividend.parts(), divisor.parts());
    match c.sign() {
        Ordering::Equal => Err(stuck("{} is divided by zero", &[&dividend])),
        Ordering::Greater => bounded(ratio(a.times(&d), b.times(&c))),
        Ordering::Less => bounded(ratio(a.times(&d).negated(), b.times(&c).negated())),
    }
}

/// It has the divisor's sign.
#[inline]
pub fn remainder(dividend: Number, divisor: Number) -> Result<Number> {
    match (dividend.as_small(), divisor.as_small()) {
        (Some(a), Some(b @ 1..)) => Ok(Number(a.rem_euclid(b) as f64)),
        _ => Ok(dividend - divisor * floor(divide(dividend, divisor)?)?),
    }
}

#[inline]
pub fn power(base: Number, exponent: Number) -> Result<Number> {
    match exponent.as_small() {
        Some(bits @ -1022..=1023) if base.0 == 2.0 => {
            Ok(Number(f64::from_bits(((bits + 1023) as u64) << 52)))
        }
        _ => power_any(base, exponent),
    }
}

fn power_any(base: Number, exponent: Number) -> Result<Number> {
    if abs(exponent) > MOST_BITS as i32 {
        return Err(too_long());
    }
    if !is_integer(exponent) {
        let result = base.as_double().powf(exponent.as_double());
        return exact(float(result)).map_err(|_| stuck("{} has no power {}", &[&base, &exponent]));
    }
    let result =
        (0..abs(exponent).as_index().unwrap_or(0)).try_fold(int(1), |total, _| bounded(total * base))?;
    if exponent < 0 { divide(int(1), result) } else { Ok(result) }
}

pub fn abs(number: Number) -> Number {
    if is_negative(number) { -number } else { number }
}

#[inline]
pub fn floor(number: Number) -> Result<Number> {
    if is_whole(number.0) { Ok(number) } else { floor_any(number) }
}

fn floor_any(number: Number) -> Result<Number> {
    if let Some(value) = exact(number)?.as_exact_double() {
        return Ok(Number(value.floor()));
    }
    let (numerator, denominator) = number.parts();
    Ok(ratio(numerator.divided(&denominator).0, Small(1)))
}

pub fn ceil(number: Number) -> Result<Number> {
    Ok(-floor(-exact(number)?)?)
}

/// Ties go to even.
pub fn round(number: Number) -> Result<Number> {
    if let Some(value) = exact(number)?.as_exact_double() {
        return Ok(Number(value.round_ties_even()));
    }
    let below = floor(number)?;
    let past = (number - below) * 2;
    Ok(if past > 1 || (past == 1 && remainder(below, int(2))? != 0) { below + 1 } else { below })
}

#[inline]
pub fn min(a: Number, b: Number) -> Number {
    if b < a { b } else { a }
}

#[inline]
pub fn max(a: Number, b: Number) -> Number {
    if b > a { b } else { a }
}

pub fn least(numbers: &[Number]) -> Result<Number> {
    numbers.iter().copied().reduce(min).ok_or_else(is_empty)
}

pub fn greatest(numbers: &[Number]) -> Result<Number> {
    numbers.iter().copied().reduce(max).ok_or_else(is_empty)
}

fn is_empty() -> super::Error {
    stuck("an empty list has no least or greatest item", &[])
}

pub fn sum(numbers: &[Number]) -> Result<Number> {
    numbers.iter().try_fold(int(0), |total, &number| Ok(total + exact(number)?))
}

pub fn product(numbers: &[Number]) -> Result<Number> {
    numbers.iter().try_fold(int(1), |total, &number| bounded(total * exact(number)?))
}

/// NaN comes last.
pub fn sorted(numbers: &[Number]) -> List<Number> {
    let mut result = List::from(numbers);
    result.sort_by(|&a, &b| a.partial_cmp(&b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b))));
    result
}

/// Of an IDL integer type, or of a data type such as uint8.
pub fn range_of(name: &str) -> Option<(Number, Number)> {
    let bits = match name.strip_prefix("unsigned ").or(name.strip_prefix('u')).unwrap_or(name) {
        "int4" => 4,
        "int8" | "byte" | "octet" => 8,
        "int16" | "short" => 16,
        "int32" | "long" => 32,
        "int64" | "long long" => 64,
        _ => return None,
    };
    let low = if name.starts_with(['u', 'o']) { 0 } else { -(1 << (bits - 1)) };
    Some((integer(low), integer(low + (1 << bits) - 1)))
}

fn type_range(name: &Text) -> Result<(Number, Number)> {
    range_of(name).ok_or_else(|| stuck("{} is not an integer type", &[name]))
}

pub fn type_min(name: &Text) -> Result<Number> {
    Ok(type_range(name)?.0)
}

pub fn type_max(name: &Text) -> Result<Number> {
    Ok(type_range(name)?.1)
}

pub fn in_range_of(number: Number, name: &Text) -> Result<bool> {
    type_range(name).map(|(low, high)| number >= low && number <= high)
}
