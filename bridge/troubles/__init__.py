"""Noticing the stops that fire no hook. See docs/trouble.md."""
