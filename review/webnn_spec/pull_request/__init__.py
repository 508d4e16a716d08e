"""One review of a pull request, made of a `diff` and a `check` against its base."""
