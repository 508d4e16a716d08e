"""Finds defects in a spec."""
