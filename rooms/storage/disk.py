"""Making sure that a file's name is on the disk, as its contents are after `fsync`."""

import os
import sys
from pathlib import Path


def sync_names(*folders: Path) -> None:
    for folder in folders if sys.platform != "win32" else ():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
