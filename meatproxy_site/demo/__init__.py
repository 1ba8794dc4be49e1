"""`meat-proxy demo`: a scripted team on a server of its own. Nothing here imports Django."""
