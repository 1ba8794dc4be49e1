"""Who is here and what was said."""
