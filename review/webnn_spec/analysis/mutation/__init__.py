"""Mutation testing: makes one small change to the steps at a time, and sees whether some case fails."""
