"""A throw-away Windows machine: Wine, in a sandbox with no network and nothing to write to but its own prefix."""

import os
import select
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PREFIX = Path("/tmp/prefix")  # Inside the sandbox.
SCRIPTS = r"C:\mp\Scripts"
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "HOME": "/tmp",
    "USER": "sam",
    "LANG": "en_US.UTF-8",
    "LC_CTYPE": "C.UTF-8",
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d",
    "WINEPATH": SCRIPTS,
    "TCL_LIBRARY": "C:/Python311/Library/lib/tcl8.6",
}
SCREEN = ":7"  # The sandbox has its own /tmp, so no number is taken.
PATIENCE = 200


def in_sandbox(prefix, *command):
    """Whatever the command starts ends with it."""
    walls = ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--clearenv"]
    folders = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/run"]
    folders += ["--ro-bind", CHECKOUT, CHECKOUT, "--bind", prefix, PREFIX, "--chdir", CHECKOUT]
    variables = [word for pair in ENVIRONMENT.items() for word in ("--setenv", *pair)]
    return ["bwrap", *walls, *folders, *variables, *command]


def on_z(path):
    """Wine shows this machine's files as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def on_c(path):
    """Where a path of drive C lies."""
    return PREFIX / "drive_c" / path[3:].replace("\\", "/")


@contextmanager
def booted():
    """With a screen, and with Wine's services started now: they would keep the first program's pipes open."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    xvfb = ["Xvfb", SCREEN, "-displayfd", "1", "-screen", "0", "1024x768x24"]
    with subprocess.Popen(xvfb, **quiet | {"stdout": subprocess.PIPE}) as screen:
        try:
            screen.stdout.readline()
            for command in (["wineserver", "--persistent"], ["wineboot"]):
                subprocess.run(command, env=environment(), check=True, **quiet)
            yield
        finally:
            subprocess.run(["wineserver", "--kill"], env=environment(), check=False)
            screen.terminate()


def environment(**variables):
    return ENVIRONMENT | {"DISPLAY": SCREEN} | variables


def start(*argv, cwd="C:\\", **variables):
    """Always on pipes: given a file, Python dies as it starts."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(["wine", *argv], cwd=on_c(cwd), env=environment(**variables), **pipes)


def run(*argv, input="", **options):
    """Its output is read as UTF-8, strictly. The pipes' end is not waited for: Wine hands them on to a server."""
    with start(*argv, **options) as process:
        process.stdin.write(input.encode())
        process.stdin.close()
        printed, deadline = {process.stdout: b"", process.stderr: b""}, time.monotonic() + PATIENCE
        while True:
            has_ended = process.poll() is not None
            chunks = {pipe: os.read(pipe.fileno(), 65536) for pipe in select.select(printed, [], [], 0)[0]}
            printed = {pipe: so_far + chunks.get(pipe, b"") for pipe, so_far in printed.items()}
            if not any(chunks.values()):
                if has_ended:
                    break
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.02)
    streams = (stream.decode().replace("\r\n", "\n") for stream in printed.values())
    return subprocess.CompletedProcess(argv, process.returncode, *streams)
