"""Reading and steering other chats: the rules, which the server runs, and the runners that carry jobs out."""
