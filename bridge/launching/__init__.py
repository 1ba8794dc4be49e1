"""Starting a client in a worktree and a tmux session of its own, as a member of the room, and closing it again."""
