"""Finds the IDL, tables, algorithms and code in Bikeshed source."""
