//! The ways in which a call can end badly.

use std::fmt;

use super::{ToValue, Value, filled, printable};

/// What each operator returns.
pub type Result<T> = std::result::Result<T, Error>;

/// What has happened to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A step or a Web IDL conversion throws a `TypeError`, or the call exceeds the given limits.
    Type,
    /// A step throws the `DOMException` of this name.
    DomException(&'static str),
    /// The text of the spec gives no answer. The call is neither valid nor invalid.
    Stuck,
    /// The call reaches a step that this crate cannot express. The README lists such steps.
    Unsupported,
}

/// Why a call gives no operand. It prints as one line, with the step and a link to the spec.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    kind: ErrorKind,
    reason: String,
    label: String,
    /// The way to the part of an argument that does not fit its type.
    path: String,
    method: Option<Algorithm>,
    algorithm: Option<Algorithm>,
    step: &'static str,
    code: &'static str,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, reason: String) -> Self {
        let (label, path) = Default::default();
        Self(Box::new(Details {
            kind,
            reason,
            label,
            path,
            method: None,
            algorithm: None,
            step: "",
            code: "",
        }))
    }

    /// Whether the call is invalid, or has no answer.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The innermost algorithm that was under way.
    pub fn algorithm(&self) -> &'static str {
        self.0.algorithm.or(self.0.method).map_or("", |algorithm| algorithm.name)
    }

    /// The number of the step that throws. It is empty if no step does.
    pub fn step(&self) -> &'static str {
        self.0.step
    }

    /// Tells the check that throws from all others, and stays the same when steps are renumbered.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// The `label` of the call's options.
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// The message, without its label and its place.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    #[cold]
    pub(crate) fn within(mut self, place: &str) -> Self {
        if self.0.kind == ErrorKind::Type && self.0.algorithm.is_none() {
            self.0.path.insert_str(0, place);
        }
        self
    }

    #[cold]
    pub(crate) fn leaving(mut self, method: Algorithm, label: &str) -> Self {
        let details = &mut *self.0;
        if !details.path.is_empty() {
            details.reason = format!("{}: {}", std::mem::take(&mut details.path), details.reason);
        }
        details.method.get_or_insert(method);
        label.clone_into(&mut details.label);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, reason, label, method, algorithm, step, .. } = &*self.0;
        let (Some(outer), Some(inner)) = (method, algorithm.or(*method)) else {
            return formatter.write_str(reason);
        };
        let unless_empty = |part: &str, text: String| if part.is_empty() { String::new() } else { text };
        if let ErrorKind::DomException(name) = kind {
            write!(formatter, "{name}: ")?;
        }
        let label = unless_empty(label, format!("[{}] ", printable(label)));
        let caller = if outer.name == inner.name { String::new() } else { format!("{}: ", outer.name) };
        let step = unless_empty(step, format!(", step {step}"));
        let link = unless_empty(inner.section, format!(" (https://www.w3.org/TR/webnn/#{})", inner.section));
        write!(formatter, "{label}{caller}{}{step}: {reason}{link}", inner.name)
    }
}

impl std::error::Error for Error {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Algorithm {
    pub name: &'static str,
    pub section: &'static str,
}

impl Algorithm {
    #[cold]
    #[inline(never)]
    pub fn invalid(
        self,
        step: &'static str,
        code: &'static str,
        reason: impl FnOnce() -> Result<Value>,
    ) -> Error {
        self.error(ErrorKind::Type, step, code, reason)
    }

    #[cold]
    #[inline(never)]
    pub fn error(
        self,
        kind: ErrorKind,
        step: &'static str,
        code: &'static str,
        reason: impl FnOnce() -> Result<Value>,
    ) -> Error {
        let mut error = Error::new(kind, said(reason()));
        (error.0.algorithm, error.0.step, error.0.code) = (Some(self), step, code);
        error
    }
}

/// A message looks at the step's condition again, which the steps may have changed.
pub fn said(reason: Result<Value>) -> String {
    reason.map_or_else(|_| "the step's condition held".to_owned(), |words| filled("{}", &[&words]))
}

#[cold]
pub fn stuck(template: &str, values: &[&dyn ToValue]) -> Error {
    Error::new(ErrorKind::Stuck, filled(template, values))
}

/// Stands where a value should.
pub fn raise(error: Error) -> Result<Value> {
    Err(error)
}
