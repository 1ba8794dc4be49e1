"""The real Claude Code and Codex, run in a sandbox with the test playing their models."""
