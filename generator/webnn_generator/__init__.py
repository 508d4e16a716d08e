"""Text to model to code. Nothing here knows an operator by name."""
