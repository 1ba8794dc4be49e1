"""The work list as `meat-proxy sessions` gets it. This imports no Django, so it also works in the sandbox."""

from tests.support.waiting import wait_until


def page(server, **filters):
    return server.api("tool", "token", name="who", arguments=filters).json()["data"]


def entries(server, **filters):
    return {entry["name"]: entry for entry in page(server, **filters)["sessions"]}


def asks_of(server, name):
    return entries(server)[name]["asks"]


def wait_for_asks(server, name, *texts):
    """The agent's open asks, once they are exactly these."""
    wait_until(lambda: tuple(ask["text"] for ask in asks_of(server, name)) == texts, f"{name} to ask {texts}")
    return asks_of(server, name)


def answer(server, name, ask, text="", **fields):
    return server.api("asks/answer", session=name, ask_at=ask["raised_at"], text=text, **fields)


def dismiss(server, name, ask):
    return server.api("asks/dismiss", session=name, ask_at=ask["raised_at"])
