"""Writes cases and untrusted text into other languages, so that text stays text."""
