"""The running process: who may come in, the routes for programs, and what it does in the background."""
