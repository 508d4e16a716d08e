"""Prints the model as Bikeshed source that parses back to the same model."""
