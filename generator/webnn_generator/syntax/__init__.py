"""One immutable, typed tree of everything that the compiler reads in a spec."""
