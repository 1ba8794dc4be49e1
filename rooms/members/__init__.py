"""Who is here: rooms, agents, their chats, names and machines."""
