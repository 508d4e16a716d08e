//! What the steps stand on. It is the same for every text of the spec, so each uses only a part of it.
#![allow(dead_code, unused_imports, unused_macros)]

mod call;
mod describe;
mod error;
mod host;
mod integer;
mod limits;
mod list;
mod number;
mod text;
mod value;
pub mod webidl;

pub use call::*;
pub use describe::*;
pub use error::*;
pub use host::*;
pub use limits::*;
pub use list::*;
pub use number::*;
pub use text::*;
pub use value::*;
