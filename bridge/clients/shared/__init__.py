"""What several clients do alike."""
