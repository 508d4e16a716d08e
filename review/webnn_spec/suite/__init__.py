"""Turns a spec into a conformance suite: the search finds calls, and the few that tell most become cases."""
