//! What the spec leaves to the platform.

use super::*;

const MOST_DIMENSIONS: i32 = 32;
const MOST_BYTES: i32 = i32::MAX;

#[inline]
pub fn is_rank_unsupported(rank: Number) -> bool {
    rank > MOST_DIMENSIONS
}

#[inline]
pub fn is_byte_length_unsupported(byte_length: Number) -> bool {
    byte_length > MOST_BYTES
}

/// Why one of the tests above has come out as it has.
pub fn host_reason(test: &Text, holds: bool, value: Number) -> Value {
    Value::Words(match (test.as_str(), holds) {
        ("is_rank_unsupported", true) => format!("rank {value} is above the limit of {MOST_DIMENSIONS}"),
        (_, true) => format!("a size of {value} is above the limit of 2,147,483,647 bytes"),
        (test, false) => format!("the platform's test {test} is false"),
    })
}

/// `format` has the bits of the fraction, the least exponent, and the bounds that stand for overflow.
pub fn closest_float(format: &[Number], number: Number) -> Result<Number> {
    let [bits, least_exponent, bounds @ ..] = format else {
        return Err(stuck("the platform needs a set of floats", &[]));
    };
    let number = if is_nan(number) { number } else { min(max(number, least(bounds)?), greatest(bounds)?) };
    Ok(float(rounded(*bits, *least_exponent, exact(number)?)? + 0.0))
}

pub fn nearest_float(
    bits: Number,
    least_exponent: Number,
    has_infinity: bool,
    number: Number,
) -> Result<Number> {
    if is_nan(number) {
        return Ok(number);
    }
    let step = power(int(2), -bits)?;
    let largest =
        if has_infinity { -step + 2 } else { (-step + 1) * 4 } * power(int(2), -least_exponent + 1)?;
    let size = rounded(bits, least_exponent, exact(min(abs(number), largest * 2))?)?;
    let overflow = if has_infinity { f64::INFINITY } else { f64::NAN };
    let result = if float(size) <= largest { size } else { overflow };
    Ok(float(if is_negative(number) { -result } else { result }))
}

fn rounded(bits: Number, least_exponent: Number, number: Number) -> Result<f64> {
    let exponent = match number.as_exact_double() {
        Some(value) if bits == 23 && value.abs() < f64::from(f32::MAX) => return Ok(f64::from(value as f32)),
        Some(value) => i128::from((value.abs().to_bits() >> 52) as u32) - 1023,
        None => {
            let (numerator, denominator) = number.parts();
            numerator.bits() as i128 - denominator.bits() as i128
        }
    };
    let spacing = power(int(2), max(integer(exponent), least_exponent) - bits)?;
    Ok(match (number.as_exact_double(), spacing.as_exact_double()) {
        (Some(value), Some(spacing)) => (value / spacing).round_ties_even() * spacing,
        _ => (round(divide(number, spacing)?)? * spacing).as_double(),
    })
}
