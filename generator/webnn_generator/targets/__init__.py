"""Validation and shapes as packages in other languages."""
