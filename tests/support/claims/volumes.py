"""Volumes that take several spellings for one name, mounted in a test's own folder."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.isolation import need
from tests.support.waiting import wait_until

DEBIANS_PYTHON = "/usr/bin/python3"


def ntfs(folder):
    """The real thing, though this driver lists every name in lower case."""
    need("mkntfs", "lowntfs-3g")
    with (image := folder / "ntfs.img").open("wb") as file:
        file.truncate(8 << 20)
    subprocess.run(["mkntfs", "--force", "--fast", image], check=True, capture_output=True)
    return _mounted(folder / "volume", ["lowntfs-3g", "-o", "ignore_case,no_detach", image, folder / "volume"])


def like_apfs(folder, any_case=True):
    need(DEBIANS_PYTHON)
    if subprocess.run([DEBIANS_PYTHON, "-c", "import fusepy"], capture_output=True).returncode:
        pytest.skip("python3-fusepy is not installed")
    (folder / "stored").mkdir()
    program = [DEBIANS_PYTHON, Path(__file__).with_name("like_apfs.py"), folder / "stored", folder / "volume"]
    return _mounted(folder / "volume", program + ["any-case"] * any_case)


@contextmanager
def _mounted(mount, command):
    mount.mkdir()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        try:
            wait_until(lambda: driver.poll() is not None or os.path.ismount(mount), "the volume")
            if driver.poll() is not None:
                pytest.skip("this user may not mount a volume with FUSE")
            yield mount
        finally:
            driver.terminate()  # It unmounts as it ends.
