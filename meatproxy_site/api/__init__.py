"""The private API of shell verbs and workers. Each module registers its own with `routes.route`."""
