//! Holds calls to the narrower limits of one implementation.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::*;

/// What one operand may be. `None` sets no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TensorLimits {
    /// The names of the data types, as the IDL spells them.
    pub data_types: Option<Vec<String>>,
    /// The least and the greatest rank.
    pub rank_range: Option<RangeInclusive<usize>>,
}

/// The result of `opSupportLimits()`. The keys are the IDL's names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// For every operand and output.
    pub max_tensor_byte_length: Option<u64>,
    /// The limits of each operand of each operator. An operator that is left out is not supported.
    pub operators: BTreeMap<String, BTreeMap<String, TensorLimits>>,
}

thread_local! {
    static LIMITS: RefCell<Option<Arc<Limits>>> = const { RefCell::new(None) };
}

/// Holds the operators that `calls` calls on this thread to the limits.
pub fn with_limits<T>(limits: &Arc<Limits>, calls: impl FnOnce() -> T) -> T {
    struct Restore(Option<Arc<Limits>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            LIMITS.set(self.0.take());
        }
    }

    let _restore = Restore(LIMITS.replace(Some(Arc::clone(limits))));
    calls()
}

#[inline]
pub fn has_limits() -> bool {
    LIMITS.with_borrow(Option::is_some)
}

/// Matches each operand to the member of the limits with its name.
#[cold]
pub fn check_limits(
    method: &str,
    given: &[(&'static str, &dyn ToValue)],
    result: &dyn ToValue,
    byte_length: fn(&Value) -> Result<Number>,
) -> Result<()> {
    let limits = LIMITS.with_borrow(Clone::clone).unwrap_or_default();
    let Some(rows) = limits.operators.get(method) else {
        return exceeded(format!("the context's limits have no {method}, so it is not supported"));
    };
    let members = |value: &Value| {
        let own = if value.kind() == "dictionary" { value.members() } else { Vec::new() };
        own.into_iter().filter_map(|(name, member)| Some((name.to_owned(), member?)))
    };
    let mut named: Vec<_> =
        given.iter().map(|(name, value)| ((*name).to_owned(), value.to_value())).collect();
    named.extend(given.iter().flat_map(|(_, value)| members(&value.to_value())));
    let result = result.to_value();
    named.extend(members(&result));
    for (at, output) in convert::<List<Value>>(&result).unwrap_or_default().iter().enumerate() {
        let name = Some(format!("output{at}")).filter(|name| rows.contains_key(name));
        named.push((name.unwrap_or_else(|| "outputs".to_owned()), output.clone()));
    }
    named.extend((result.kind() == "operand").then(|| ("output".to_owned(), result)));
    for (name, value) in &named {
        let items = convert(value).unwrap_or_else(|_| List::from([value.clone()]));
        for operand in items.iter().filter(|item| item.kind() == "operand") {
            let place = format!("{method}.{name}");
            rows.get(name).map_or(Ok(()), |row| check_operand(&place, row, operand))?;
            let bytes = byte_length(operand)?;
            if let Some(most) = limits.max_tensor_byte_length.filter(|&most| bytes > integer(most.into())) {
                return exceeded(format!(
                    "{place} has {bytes} bytes; the context's maxTensorByteLength is {most}"
                ));
            }
        }
    }
    Ok(())
}

fn check_operand(place: &str, row: &TensorLimits, operand: &Value) -> Result<()> {
    let (data_type, shape) =
        type_and_shape(operand).ok_or_else(|| stuck("{} has no data type and shape", &[operand]))?;
    let (data_type, rank) = (data_type.as_str(), shape.size()?.as_index().unwrap_or(0));
    if let Some(names) = row.data_types.as_ref().filter(|names| !names.iter().any(|name| name == data_type)) {
        let listed = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        return exceeded(format!("{data_type} is not in the context's limit {place}.dataTypes: {listed}"));
    }
    if let Some(ranks) = row.rank_range.as_ref().filter(|ranks| !ranks.contains(&rank)) {
        let (low, high) = (ranks.start(), ranks.end());
        return exceeded(format!(
            "rank {rank} is not in the context's limit {place}.rankRange: {low} to {high}"
        ));
    }
    Ok(())
}

fn exceeded(reason: String) -> Result<()> {
    Err(Error::new(ErrorKind::Type, reason))
}
