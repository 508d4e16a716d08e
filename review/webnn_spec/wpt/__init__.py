"""Runs web-platform-tests files as they are, with their own testharness.js."""
