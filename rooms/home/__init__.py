"""The home folder, as every program of the product sees it. Nothing here imports Django."""
