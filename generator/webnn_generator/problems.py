"""The error for input that cannot be used at all, and the limits on input."""

MAX_SOURCE_BYTES = 32 * 2**20
MAX_SECTION_BYTES = 2**20
MAX_ELEMENT_DEPTH = 100
MAX_STEP_TOKENS = 250
MAX_PHRASE_DEPTH = 40
MAX_STEP_DEPTH = 16
MAX_BRACKET_DEPTH = 16


class UnusableInput(ValueError):
    """A file or argument that no command can work with. The message is one line."""
