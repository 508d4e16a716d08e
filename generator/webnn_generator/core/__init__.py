"""The small typed language that steps are lowered to, after errata."""
