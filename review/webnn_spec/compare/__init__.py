"""Sets another implementation, such as a browser, against the spec."""
