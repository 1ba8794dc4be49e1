"""Finds whichever Chromium this machine has, for the tests, the benchmark and the README's picture."""

import os
import shutil
from pathlib import Path

# The headless shell is the same engine without the browser around it, and takes under half the processor time.
ON_THE_PATH = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chromium",
    "chromium-browser",
    "brave-browser",
)
MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser")
WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
PLAYWRIGHT_CACHES = (".cache/ms-playwright", "Library/Caches/ms-playwright", "AppData/Local/ms-playwright")
IN_A_PLAYWRIGHT_CACHE = (
    "chromium_headless_shell-*/*/*headless?shell",
    "chromium_headless_shell-*/*/*headless?shell.exe",
    "chromium-*/*/chrome",
    "chromium-*/*/chrome.exe",
    "chromium-*/*/*.app/Contents/MacOS/*",
)


def find_chromium():
    """It reads the person's own PATH and home, so it is called before they are scrubbed away."""
    return next(filter(None, map(shutil.which, _candidates())), "")


def _candidates():
    yield from ON_THE_PATH
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        yield from (str(folder / f"{app}.app/Contents/MacOS/{app}") for app in MAC_APPS)
    for folder in _folders_named_by("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        yield from (str(folder / app) for app in WINDOWS_APPS)
    for cache in (*_folders_named_by("PLAYWRIGHT_BROWSERS_PATH"), *map(Path.home().joinpath, PLAYWRIGHT_CACHES)):
        for pattern in IN_A_PLAYWRIGHT_CACHE:
            yield from map(str, sorted(cache.glob(pattern), reverse=True))


def _folders_named_by(*variables):
    return [Path(os.environ[name]) for name in variables if os.environ.get(name)]
