"""Drives the clients' desktop apps through accessibility. Experimental, and free of Django."""
