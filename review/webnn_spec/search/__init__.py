"""Finds calls of any builder method, from its IDL, its table and what its steps compare."""
