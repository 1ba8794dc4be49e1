"""The running process: who may come in, the bare endpoints, and what it does in the background."""
