"""Bash's grammar.

It is parsed here because tree-sitter-bash and bashlex misread everyday commands without saying so, such as a
here-document followed by `;`. The tests compare this parser with bash itself.
"""
