"""Errata as edits of the spec's own text, to send upstream."""
