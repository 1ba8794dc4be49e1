"""The database as a whole: its engines, upgrades, moves and recovery."""
