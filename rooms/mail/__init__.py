"""A message's way from its sender to an inbox, and from there into a chat."""
