"""Settles what the words of a model refer to: pronouns, terms, variables and table cells."""
