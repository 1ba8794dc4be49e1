"""Settings of the person, a project or an administrator that switch off what is installed."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from bridge.installing.checks import Check, failed
from bridge.installing.settings_files import files
from bridge.installing.settings_files.formats import Format, Settings
from rooms.home.refused import Refused
from rooms.repositories import checkouts

# Each file that exists with what it holds, the strongest first.
Layers = dict[Path, Settings]


def in_projects(known: Iterable[str], checks_in: Callable[[Path], Iterator[Check]]) -> Iterator[Check]:
    """Each finding once. Asked from inside a project, what holds only in another is no more than a note."""
    here, projects = Path.cwd(), [Path(folder) for folder in known if files.is_folder(folder)]
    own = [folder for folder in projects if here.is_relative_to(folder) and folder != Path.home()]
    root = Path(checkouts.locate(here).root)
    is_in_project = bool(own) or (root / ".git").exists()
    found: dict[str, Check] = {}
    for folder in dict.fromkeys([here, root, *own, *projects]):
        counts = not is_in_project or here.is_relative_to(folder)
        for check in checks_in(folder):
            found.setdefault(check.detail, check if counts else check._replace(state="note"))
    yield from found.values()


def read(paths: Iterable[Path], format: Format) -> tuple[Layers, list[Check]]:
    """The files, and a failure for each that cannot be read."""
    layers, faults = {}, []
    for file in paths:
        try:
            if files.is_folder(file.parent) and (content := files.read(file)) is not None:
                layers[file] = format.parse(files.text_of(content))
        except (Refused, ValueError, RecursionError) as error:
            cause = error.reason.rpartition(". ")[0] if isinstance(error, Refused) else f"{file}: {error}"
            faults.append(failed("settings", cause, "Put that right."))
    return layers, faults


def record(file: Path, format: Format) -> Settings:
    """One of a client's own records. It takes one that it cannot read for an empty one."""
    return read([file], format)[0].get(file, {})


def deciding(layers: Layers, value_in: Callable[[Settings], Any]) -> tuple[Path | None, Any]:
    """The strongest file that sets a value, and that value."""
    values = ((file, value_in(settings)) for file, settings in layers.items())
    return next(((file, value) for file, value in values if value is not None), (None, None))


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def remedy(file: Path | None, managed: Collection[Path], own_fix: str = "Remove that setting.") -> str:
    return "Ask whoever manages this machine to change that." if file in managed else own_fix
