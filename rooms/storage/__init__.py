"""The home's SQLite file and its disk: what can go wrong with them, and reading a damaged one. No Django here."""
