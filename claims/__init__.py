"""Who may edit what."""
