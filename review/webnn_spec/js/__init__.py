"""`navigator.ml` for JavaScript: one binding, its host in Python, and the transports between them."""
