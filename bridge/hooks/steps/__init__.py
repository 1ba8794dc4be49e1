"""What the server does at a hook. Each module registers its steps with `bridge.hooks.pipeline`."""
