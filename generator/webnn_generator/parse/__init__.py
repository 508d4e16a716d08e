"""Parses what the reader found into model nodes."""
