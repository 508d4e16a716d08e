"""Text for a terminal or a log."""


def printable(text: str) -> str:
    """One line that cannot move the cursor or reorder what is around it."""
    return "".join(c if c.isprintable() else " " if c in "\t\n" else f"\\u{ord(c):04X}" for c in text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
