"""The documentation site: the manual, pages generated from the model, and the playground."""
