"""The error for input that cannot be used at all, and the limits on input."""

MAX_SOURCE_BYTES = 32 * 2**20
MAX_SECTION_BYTES = 2**20
MAX_ELEMENT_DEPTH = 100
MAX_MISTAKES = 200
MAX_INCLUDES = 200
MAX_STEP_TOKENS = 250
MAX_PHRASE_DEPTH = 40
MAX_PHRASE_NODES = 2000
MAX_STEP_DEPTH = 16
MAX_BRANCH_DEPTH = 64
MAX_LOOP_DEPTH = 16
MAX_SPREAD_TESTS = 256
MAX_DIGITS = 40
MAX_BRACKET_DEPTH = 16
MAX_TYPE_NODES = 100
MAX_INHERITANCE = 16


class UnusableInput(ValueError):
    """A file or argument that no command can work with. The message is one line."""
