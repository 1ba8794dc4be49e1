"""The tools. Each module registers its own with `registry.tool`; they only parse, call a rule and format."""
