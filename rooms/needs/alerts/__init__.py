"""Telling a person who is away that something has needed them for a while."""
