import os
import pwd
import subprocess
import sys
from pathlib import Path


def test_a_test_never_sees_the_real_home(home):
    assert Path.home() == home != Path(pwd.getpwuid(os.getuid()).pw_dir)


def test_the_callers_chat_and_screen_are_scrubbed_away():
    inherited = {"CLAUDE_CODE_MESSAGING_SOCKET": "/live.sock", "CODEX_HOME": "/live", "TMUX": "/live", "DISPLAY": ":0"}
    probe = "import os, tests.support.isolation; print(*os.environ)"
    left = subprocess.check_output([sys.executable, "-c", probe], env=os.environ | inherited, text=True).split()
    assert "HOME" in left
    assert not set(left) & set(inherited)
