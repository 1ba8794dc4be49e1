import shutil
import sys
from pathlib import Path

import secrets_gate

BACKEND = """
def obstacle(environ):
    return None

def show(question, environ, lifetime):
    return question.draft.upper()
"""


def test_one_module_is_a_backend_that_the_setting_can_name(launch, tmp_path):
    for app in ("rooms", "secrets_gate"):
        shutil.copytree(Path(secrets_gate.__file__).parents[1] / app, tmp_path / app)
    (tmp_path / "secrets_gate/windows/backends/shouting.py").write_text(BACKEND)
    (draft := tmp_path / "draft.md").write_text("hello")
    program = "from secrets_gate.programs.edit import main; exit(main())"

    edit = launch(sys.executable, "-c", program, str(draft), cwd=tmp_path, MEATPROXY_BACKENDS="shouting")

    assert edit.communicate() == ("", "")
    assert draft.read_text() == "HELLO\n"
