"""Tasks: an agent or the human adds one, its owner takes and submits it, and someone else accepts or returns it."""
