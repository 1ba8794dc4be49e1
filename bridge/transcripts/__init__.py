"""Reading other chats from the files that their clients keep."""
