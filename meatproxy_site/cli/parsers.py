import argparse
from types import ModuleType


def parser_of(verb: str, module: ModuleType) -> argparse.ArgumentParser:
    """A verb's module has a docstring, an EXAMPLE, `run(options)`, and `add_arguments(parser)` if it takes any."""
    parser = argparse.ArgumentParser(
        prog=f"meat-proxy {verb}",
        description=module.__doc__,
        epilog=f"example:\n  {module.EXAMPLE}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    return parser
