"""The small typed language that the steps are lowered to. Python, proofs and mutants are made from it."""
