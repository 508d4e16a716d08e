"""What several commands share: footprints, repairs, coverage, mutants and traces."""
