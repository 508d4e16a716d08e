"""The pin, the errata and the example proposals."""
