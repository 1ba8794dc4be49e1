"""Noticing the stops that fire no hook. See docs/reference/needs.md."""
