"""How much of the operators' steps a set of cases reaches, in the spec's own terms."""
