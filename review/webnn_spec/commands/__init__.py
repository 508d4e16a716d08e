"""One module for each subcommand. They import the compiler inside `run`, so that `--help` is quick."""
