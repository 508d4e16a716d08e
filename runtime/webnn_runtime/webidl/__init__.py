"""Web IDL: how a value from a caller becomes a value for the steps, and back."""
