"""Work in git checkouts, for the tests of changes."""

from pathlib import Path

from tests.support.servers import git


def write(folder, files):
    for name, content in files.items():
        (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files, message="Work"):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def add_worktree(repository, name, start="HEAD", folder=None):
    folder = folder or repository.parent / f"{repository.name}-{name}"
    git(repository, "worktree", "add", "-q", "-b", name, str(folder), start)
    return folder


def worker(site, repository, name, client="codex"):
    """A chat that has joined from a worktree of its own."""
    chat = site.chat(client, add_worktree(repository, name), name).join()
    return chat, Path(chat.cwd)
