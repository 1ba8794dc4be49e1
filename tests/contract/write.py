"""Write the snapshot and the reference pages: python -m tests.contract.write [--release]

With --release, the snapshot is also kept under this version's number. Nothing ever writes that file again.
"""

import tests.support.isolation  # isort: skip  # noqa: F401

import os
import sys
from importlib.metadata import version
from pathlib import Path

import django

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = DOCS / "reference"


def generated():
    from tests.contract import pages, snapshot

    every_page = (pages.tools, pages.commands, pages.configuration, pages.limits)
    written = {REFERENCE / f"{page.__name__}.md": page() for page in every_page}
    partly = {REFERENCE / "clients.md": pages.with_capabilities, DOCS / "supported.md": pages.with_client_versions}
    written |= {file: update(file.read_text(encoding="utf-8")) for file, update in partly.items()}
    return written | {snapshot.CURRENT: snapshot.text_of(snapshot.take())}


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
    django.setup()
    from tests.contract import snapshot

    files = generated()
    if sys.argv[1:] == ["--release"]:
        kept = snapshot.RELEASED / f"{version('meat-proxy')}.json"
        if kept.exists():
            sys.exit(f"{kept} is released. Raise the version in pyproject.toml.")
        files[kept] = files[snapshot.CURRENT]
    for file, text in files.items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote {file}")


if __name__ == "__main__":
    main()
