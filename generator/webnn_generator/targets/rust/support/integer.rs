//! Integers of any size. Only rare calls need them, so they are simple rather than fast.

use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Integer {
    Small(i128),
    /// Whether it is negative, and its digits in base 2^32, least first.
    Large(bool, Vec<u32>),
}

use Integer::{Large, Small};

impl Integer {
    fn parts(&self) -> (bool, Vec<u32>) {
        match self {
            Small(value) => {
                (*value < 0, (0..4).map(|at| (value.unsigned_abs() >> (32 * at)) as u32).collect())
            }
            Large(is_negative, digits) => (*is_negative, digits.clone()),
        }
    }

    fn from_parts(is_negative: bool, mut digits: Vec<u32>) -> Self {
        while digits.last() == Some(&0) {
            digits.pop();
        }
        let low = digits.iter().take(4).rev().fold(0, |total, &digit| (total << 32) | u128::from(digit));
        match i128::try_from(low) {
            Ok(value) if digits.len() <= 4 => Small(if is_negative { -value } else { value }),
            _ => Large(is_negative, digits),
        }
    }

    pub fn power_of_two(exponent: usize) -> Self {
        let mut digits = vec![0; exponent / 32];
        digits.push(1 << (exponent % 32));
        Self::from_parts(false, digits)
    }

    pub fn sign(&self) -> Ordering {
        match self {
            Small(value) => value.cmp(&0),
            Large(true, _) => Ordering::Less,
            Large(false, _) => Ordering::Greater,
        }
    }

    pub fn bits(&self) -> usize {
        match self {
            Small(value) => 128 - value.unsigned_abs().leading_zeros() as usize,
            Large(_, digits) => {
                32 * digits.len() - digits.last().map_or(0, |top| top.leading_zeros() as usize)
            }
        }
    }

    pub fn as_double(&self) -> f64 {
        match self {
            Small(value) => *value as f64,
            Large(is_negative, digits) => {
                let size =
                    digits.iter().rev().fold(0.0, |total, &digit| total * 4294967296.0 + f64::from(digit));
                if *is_negative { -size } else { size }
            }
        }
    }

    pub fn negated(&self) -> Self {
        self.times(&Small(-1))
    }

    pub fn plus(&self, other: &Self) -> Self {
        if let (Small(a), Small(b)) = (self, other)
            && let Some(total) = a.checked_add(*b)
        {
            return Small(total);
        }
        let (first, second) = (self.parts(), other.parts());
        let digit = |(is_negative, digits): &(bool, Vec<u32>), at: usize| {
            i64::from(digits.get(at).copied().unwrap_or(0)) * if *is_negative { -1 } else { 1 }
        };
        let sum_times = |sign: i64| {
            let mut carry = 0;
            let digits = (0..=first.1.len().max(second.1.len())).map(|at| {
                let total = carry + sign * (digit(&first, at) + digit(&second, at));
                carry = total >> 32;
                total as u32
            });
            (digits.collect(), carry < 0)
        };
        match sum_times(1) {
            (digits, false) => Self::from_parts(false, digits),
            (_, true) => Self::from_parts(true, sum_times(-1).0),
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        if let (Small(a), Small(b)) = (self, other)
            && let Some(product) = a.checked_mul(*b)
        {
            return Small(product);
        }
        let ((is_first_negative, first), (is_second_negative, second)) = (self.parts(), other.parts());
        let mut digits = vec![0; first.len() + second.len()];
        for (offset, &a) in first.iter().enumerate() {
            let mut carry = 0;
            for (digit, &b) in digits.iter_mut().skip(offset).zip(second.iter().chain(&[0])) {
                let total = u64::from(*digit) + u64::from(a) * u64::from(b) + carry;
                (*digit, carry) = (total as u32, total >> 32);
            }
        }
        Self::from_parts(is_first_negative != is_second_negative, digits)
    }

    /// The quotient, rounded down, and the remainder. The divisor is positive.
    pub fn divided(&self, divisor: &Self) -> (Self, Self) {
        if let (Small(a), Small(b @ 1..)) = (self, divisor) {
            return (Small(a.div_euclid(*b)), Small(a.rem_euclid(*b)));
        }
        if let (Large(false, digits), Small(small @ 1..=0xffff_ffff_ffff_ffff)) = (self, divisor) {
            let (mut digits, mut rest) = (digits.clone(), 0);
            for digit in digits.iter_mut().rev() {
                let part = (rest << 32) | i128::from(*digit);
                (*digit, rest) = ((part / small) as u32, part % small);
            }
            return (Self::from_parts(false, digits), Small(rest));
        }
        let top = Self::power_of_two((self.bits() + 1).saturating_sub(divisor.bits()));
        let mut quotient = if self.sign().is_lt() { top.negated() } else { Small(0) };
        let mut rest = self.plus(&quotient.times(divisor).negated());
        for exponent in (0..top.bits()).rev() {
            let step = Self::power_of_two(exponent);
            let less = rest.plus(&step.times(divisor).negated());
            if less.sign().is_ge() {
                (quotient, rest) = (quotient.plus(&step), less);
            }
        }
        (quotient, rest)
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Small(value) => write!(formatter, "{value}"),
            Large(true, _) => write!(formatter, "-{}", self.negated()),
            Large(false, _) => {
                let (high, low) = self.divided(&Small(10_i128.pow(38)));
                write!(formatter, "{high}{:0>38}", low.to_string())
            }
        }
    }
}
