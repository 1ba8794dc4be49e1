"""Bash's grammar, and what zsh, the shell of a Mac, adds to it for everyday commands.

It is parsed here because the libraries misread valid commands. tree-sitter-bash takes `time { rm a; }` for two plain
commands and passes over backticks in a here-document, with no error to go by. bashlex rejects one command in ten of
the guard's table. tests/claims/guard/test_grammar.py compares this parser with bash itself.
"""
