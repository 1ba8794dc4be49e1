"""Everything that knows a client: hooks, installing, waking and steering."""
