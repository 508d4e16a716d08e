"""Writes a resolved model as the Python package `webnn_ref`."""
