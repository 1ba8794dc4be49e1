"""Drives the Codex and Claude desktop apps through accessibility. Experimental, and free of Django."""
