import argparse
from functools import partial
from types import ModuleType

# Left to find the terminal's width, argparse imports shutil and three compression modules on every run of a verb.
HELP_WIDTH = 78


def parser_of(verb: str, module: ModuleType) -> argparse.ArgumentParser:
    """A verb's module has a docstring, an EXAMPLE, `run(options)`, and `add_arguments(parser)` if it takes any."""
    parser = argparse.ArgumentParser(
        prog=f"meat-proxy {verb}",
        description=module.__doc__,
        epilog=f"example:\n  {module.EXAMPLE}",
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=HELP_WIDTH),
    )
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    return parser
