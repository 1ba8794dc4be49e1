"""What sudo, git and scripts run to reach the human. None of it needs a server."""
