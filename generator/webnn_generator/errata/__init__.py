"""Listed corrections: the only way to depart from the text."""
