"""What every rule stands on: the database, and the signals that follow a write."""
