"""The Lark grammars: Web IDL, algorithm steps and table cells."""
