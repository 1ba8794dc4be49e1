"""What agents say about their own work, and what they need from a person."""
