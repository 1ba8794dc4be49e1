"""Windows's own build of Python, under Wine. `make test-wine` runs `journey.py`, which `make test` does not collect."""
