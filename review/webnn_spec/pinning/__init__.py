"""Moves the pin of a checkout of this project."""
