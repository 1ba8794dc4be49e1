"""One package for each coding client."""
