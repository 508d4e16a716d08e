"""What an editor is told while they type: for `check --watch`, the language server and the playground."""
