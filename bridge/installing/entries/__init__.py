"""The entries that go into a client's settings, and what can keep them from working."""
