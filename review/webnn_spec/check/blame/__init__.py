"""Finds the step to blame. A call's history names suspects, and `settlement` chooses among them."""
