"""Reading and steering other chats: the rules, which the server runs, and the workers that carry jobs out."""
