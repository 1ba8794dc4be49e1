"""Everything that knows a vendor: hooks, installing, waking and steering."""
