"""Shows every step that a case takes."""
