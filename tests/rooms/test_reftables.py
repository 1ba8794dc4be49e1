"""The tables are those that git 2.56 wrote, since few machines have a git that can."""

import shutil
from pathlib import Path

import pytest

from rooms.repositories import reftables

SAMPLES = Path(__file__).with_name("reftables")


@pytest.mark.parametrize(
    ("sample", "branch"), [("stacked", "feat/caf\u00e9"), ("sha256", "feat/caf\u00e9"), ("detached", "9c808a7")]
)
def test_a_reftable_repository_shows_its_branch(site, ember, sample, branch):
    (ember / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    shutil.copytree(SAMPLES / sample, ember / ".git/reftable")
    assert f", {branch})" in site.agent("lead", ember).call("history")


def test_a_table_that_is_cut_short_or_missing_gives_no_other_branch(home):
    folder = Path(shutil.copytree(SAMPLES / "detached", home / "reftable"))
    (table,) = folder.glob("*.ref")
    whole, head = table.read_bytes(), reftables.head(folder)
    for size in range(len(whole)):
        table.write_bytes(whole[:size])
        assert head.startswith(reftables.head(folder))
    table.unlink()
    assert reftables.head(folder) == ""
