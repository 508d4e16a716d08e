"""The crate."""
