"""Runs programs on a compiled spec, and says how they end."""
