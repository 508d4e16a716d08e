"""Saves the graphs that a program builds as cases, and looks inside them."""
