"""Which repository a path belongs to, on this machine or another. Nothing here imports Django."""
