"""The server's side of the hooks: read a payload, run the steps, and give a verdict."""
