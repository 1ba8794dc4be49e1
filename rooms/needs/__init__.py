"""What waits for the human. Each app registers its kinds of need, and every door shows the same list."""
