"""The private API of shell verbs and runners. Each module registers its own with `routes.route`."""
