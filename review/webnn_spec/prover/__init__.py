"""Proves things about every call of an operator, by evaluating its steps on symbols."""
