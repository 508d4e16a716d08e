"""The playground: `building` makes its static files, and `session` runs in the browser."""
