"""Reads PowerShell. Its cmdlets come down to programs of the one table of commands, and so do its other commands."""
