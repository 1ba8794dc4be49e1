"""The product as people get it: built, installed outside the checkout, and run from there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest
from websockets.sync.client import connect

from meatproxy_site.demo.script import REVIEWING
from tests.support.faults.rig import first_messages
from tests.support.isolation import ROOT, need, need_tool
from tests.support.servers import git

REPOSITORY = Path(__file__).resolve().parents[3]
pytestmark = pytest.mark.timeout(600)


def run(*argv, env=()):
    variables = {"UV_CACHE_DIR": str(ROOT / "uv"), "UV_PYTHON_DOWNLOADS": "never", **os.environ, **dict(env)}
    done = subprocess.run(argv, env=variables, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(home):
    """The working tree, committed to a repository of its own."""
    folder = home / "source"
    for name in git(REPOSITORY, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (REPOSITORY / name).is_file() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


def assert_it_serves(machine, program):
    assert "Nothing is wrong" in run(program, "status", env=machine.env)
    machine.agent("claude").send("Add the limiter")
    assert machine.agent("codex").read().texts == ["Add the limiter"]
    with httpx.Client(base_url=machine.url, follow_redirects=True, trust_env=False, timeout=60) as browser:
        browser.get(machine.sign_in_link())
        for path, words in (("/rooms/ember/", "Add the limiter"), ("/admin/", "Back to the board")):
            page = browser.get(path).text
            assert words in page
            assets = [browser.get(url) for url in re.findall(r'<(?:link|script)[^>]* (?:href|src)="(/[^"]+)"', page)]
            assert all(asset.status_code == 200 and asset.content for asset in assets)
            assert any(asset.headers["content-type"].startswith("text/css") for asset in assets)
        cookie = {"Cookie": "; ".join(map("=".join, browser.cookies.items()))}
    with connect(f"ws://127.0.0.1:{machine.port}/live/", additional_headers=cookie, proxy=None) as socket:
        assert "Add the limiter" in first_messages(socket)


def test_the_wheel_holds_every_file_and_installed_with_pipx_plays_the_demo(home, clone):
    run(need("uv"), "build", "--python", sys.executable, clone)  # The sdist, and the wheel from that.
    (wheel,) = clone.glob("dist/*.whl")
    packed = {name.removeprefix("meatproxy_site/") for name in ZipFile(wheel).namelist()}
    wanted = git(clone, "ls-files", "*/*", ":!docs", ":!.*").splitlines()
    assert {name.removeprefix("meatproxy_site/") for name in wanted} - packed == set()
    run(need("pipx"), "install", "--backend=uv", wheel)
    shutil.rmtree(clone)
    command = [home / ".local/bin/meat-proxy", "demo", "--print", "--pace", "0"]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert any(REVIEWING in line for line in demo.stdout)
        finally:
            demo.terminate()
            demo.communicate()
    assert demo.returncode == 0


def held_back_on_a_mac(clone):
    """A file of the older releases that only a Mac gets, so that they are run somewhere."""
    pinned = (clone / ".ci/constraints.txt").read_text().splitlines()
    file = clone.with_name("mac.txt")
    file.write_text("\n".join(line.partition(";")[0] for line in pinned if line.endswith("; sys_platform == 'darwin'")))
    return file


def test_a_git_url_installed_with_uv_on_the_newest_python_restarts_when_only_the_code_has_changed(machine, clone):
    python = need_tool("python3.15")
    program = machine.user / ".local/bin/meat-proxy"
    get = [need("uv"), "tool", "install", "--force", "--refresh-package", "meat-proxy", "--python", python]
    get += ["--overrides", held_back_on_a_mac(clone)]
    run(*get, f"git+{clone.as_uri()}")
    run(program, "install", env=machine.env)
    assert_it_serves(machine, program)
    pid, hooks = machine.pid(), machine.codex_hooks.read_bytes()

    with (clone / "rooms/home/limits.py").open("a") as module:
        module.write("# A later commit.\n")
    git(clone, "commit", "-qam", "Change the code but not the version")
    run(*get, f"git+{clone.as_uri()}")
    stale = subprocess.run([program, "status"], env=machine.env, capture_output=True, text=True)
    assert "the code changed after the server started" in stale.stdout
    assert "restarted" in run(program, "install", env=machine.env)
    assert machine.pid() != pid
    assert machine.codex_hooks.read_bytes() == hooks
