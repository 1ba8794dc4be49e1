"""`meat-proxy demo`: two scripted chats on a server of their own. Nothing here imports Django."""
