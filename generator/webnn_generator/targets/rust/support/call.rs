//! What lasts for one call of an operator.

use std::cell::{Cell, RefCell};

use super::*;

const MOST_ITERATIONS: usize = 4_000_000;
const DEEPEST_CALLS: usize = 200;
const MOST_REASONS: usize = 32;

#[derive(Default)]
pub struct State {
    pub numbers: Vec<Held>,
    /// Why helpers have returned false or failure, latest last.
    reasons: Vec<(&'static str, String)>,
    builder: Option<Value>,
    depth: usize,
}

thread_local! {
    static ITERATIONS: Cell<usize> = const { Cell::new(0) };
    static IS_STATE_USED: Cell<bool> = const { Cell::new(false) };
    static STATE: RefCell<State> = RefCell::default();
}

/// `look` must not call this again.
#[inline]
pub fn with_state<T>(look: impl FnOnce(&mut State) -> T) -> T {
    IS_STATE_USED.set(true);
    STATE.with_borrow_mut(look)
}

#[inline]
pub fn run<T>(method: Algorithm, label: &str, steps: impl FnOnce() -> Result<T>) -> Result<T> {
    ITERATIONS.set(0);
    if IS_STATE_USED.replace(false) {
        forget();
    }
    steps().map_err(|error| error.leaving(method, label))
}

fn forget() {
    STATE.with_borrow_mut(|state| {
        state.numbers.clear();
        state.numbers.shrink_to(64);
        state.reasons.clear();
        (state.builder, state.depth) = (None, 0);
    });
}

/// What the steps keep in the builder.
pub fn builder() -> Value {
    with_state(|state| state.builder.get_or_insert_with(|| Value::record(&[], Vec::new())).clone())
}

#[inline]
pub fn spend_on(iterations: usize) -> Result<()> {
    ITERATIONS.set(ITERATIONS.get().saturating_add(iterations));
    if ITERATIONS.get() > MOST_ITERATIONS {
        return Err(stuck("the steps have not ended after 4,000,000 iterations", &[]));
    }
    Ok(())
}

/// True, so that it can stand in a loop's condition.
#[inline]
pub fn spend() -> Result<bool> {
    spend_on(1).map(|()| true)
}

pub fn enter() -> Result<bool> {
    let depth = with_state(|state| {
        state.depth += 1;
        state.depth
    });
    if depth > DEEPEST_CALLS { Err(stuck("the steps call themselves without end", &[])) } else { Ok(true) }
}

pub fn leave<T>(result: T) -> T {
    with_state(|state| state.depth = state.depth.saturating_sub(1));
    result
}

/// Gives a helper's false or failure, and keeps the reason for the step that then throws.
#[cold]
#[inline(never)]
pub fn refusing<T: ToValue>(result: T, reason: impl FnOnce() -> Result<Value>) -> T {
    let entry = (result.to_value().kind(), said(reason()));
    with_state(|state| {
        state.reasons.push(entry);
        state.reasons.drain(..state.reasons.len().saturating_sub(MOST_REASONS));
    });
    result
}

pub fn followed(result: &dyn ToValue) -> Value {
    let kind = result.to_value().kind();
    let reason = with_state(|state| {
        let latest = state.reasons.iter().rposition(|(given, _)| *given == kind)?;
        Some(state.reasons.remove(latest).1)
    });
    Value::Words(reason.unwrap_or_else(|| filled("the result is {}", &[result])))
}
