import pkgutil
from importlib import import_module
from types import ModuleType


def modules_in(package: str) -> dict[str, ModuleType]:
    """Import every module of a package, so that adding a tool, a route or a hook step means adding one file."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    return {module.name: import_module(f"{package}.{module.name}") for module in found}
