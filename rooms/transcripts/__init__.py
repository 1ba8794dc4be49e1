"""What was said in a room: reading, searching, exporting and putting it away."""
