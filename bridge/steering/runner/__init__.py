"""What `runbridge` and `rundesktop` do. They reach the database only through the server."""
