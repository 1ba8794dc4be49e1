"""The server that the clients are wired to: this machine's own, or another's."""
