"""The program that the clients run as a hook: payload on stdin, verdict on stdout. The server decides everything.

`meat-proxy install` copies this file into the home, beside `token` and `address`, where it runs as
`python -I -S hook.py CLIENT [rewake]` on every tool call. So it stands alone and imports only built-in modules.
Whatever goes wrong, it prints nothing and exits 0.
"""

import _socket
import sys
import time

TYPE_CHECKING = False  # Importing it from `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from collections.abc import Callable

    Post = Callable[[str, str, bytes, float], tuple[int, bytes]]

# With Python's start, under the two seconds that a broken server may cost a chat.
PATIENCE = 1.6
# Many times what a model can write. Parsing more would hold the other chats up.
MAX_PAYLOAD = 8 * 1024 * 1024
# Of a larger payload only both ends are sent, with this variable. They say who is calling, and with which tool.
END, CUT = 64 * 1024, "MEATPROXY_CUT"
# Exit 2 means "wake" but is also Python's answer to a missing script, so the installed command maps this to it.
WAKE = 75
# The status by which the server asks another machine's hook to look at its disk. The body lists the claimed paths.
INSPECT = 203
# Never the whole environment, which holds API keys.
SCREEN = "TMUX TMUX_PANE DISPLAY WAYLAND_DISPLAY XAUTHORITY"
# For a client that does not tell its hooks its pid. The installed command sets it to that of its shell's parent.
PARENT_PID = "MEATPROXY_CLIENT_PID"
# PowerShell cannot cheaply name its parent, so there the command sets this to the shell's own.
SHELL_PID = "MEATPROXY_SHELL_PID"
REPORTED = f"PATH LANG SSH_AUTH_SOCK {SCREEN} {SHELL_PID}"
# How a payload from `meat-proxy status` begins. The server is not asked about it.
TRIAL = b"trial:"
# Those that the clients ask for. They are written into the copy.
CLIENTS_VARIABLES = ""


def variables(names: str) -> bytes:
    """NAME=value pairs, each ended by a NUL, which the JSON after them cannot contain."""
    if sys.platform == "win32":
        import os

        found = {name.encode(): os.fsencode(value) for name, value in os.environ.items()}
    else:
        from posix import environ as found
    return b"".join(name + b"=" + found[name] + b"\0" for name in names.encode().split() if name in found)


def cut(payload: bytes) -> bytes:
    return f"{CUT}=1\0".encode() + payload[:END] + payload[-END:]


def answer_to_trial(payload: bytes) -> bytes:
    """It shows that every byte arrived. Like any verdict it is ASCII, which no code page changes."""
    return payload.hex().encode()


def post(home: str, route: str, body: bytes, patience: float) -> tuple[int, bytes]:
    """One request to the server. An answer from anything else is an error."""
    deadline = time.monotonic() + patience
    with open(f"{home}/address", "rb") as address, open(f"{home}/token", "rb") as token:
        host, bearer = address.read().strip().removeprefix(b"http://"), token.read().strip()
    name, _, port = host.rpartition(b":")
    head = b"POST /hooks/%s HTTP/1.0\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
    connection = _socket.socket()
    try:
        connection.settimeout(min(patience, PATIENCE) / 2)
        connection.connect((name, int(port)))
        connection.sendall(head % (route.encode(), host, bearer, len(body)) + body)
        answer, chunk = b"", b"more"
        while chunk:
            connection.settimeout(deadline - time.monotonic())
            answer += (chunk := connection.recv(65536))
    finally:
        connection.close()
    head, _, verdict = answer.partition(b"\r\n\r\n")
    if b"\r\nmeat-proxy-verdict: %d\r\n" % len(verdict) not in head.lower() + b"\r\n":
        raise ValueError("not a whole verdict")
    return int(head[9:12]), verdict


def ask(home: str, route: str, body: bytes, post: "Post" = post) -> bytes:
    """The verdict. Status 202 says to park for it, and a parked hook reconnects until its deadline."""
    status, verdict = post(home, route, body, PATIENCE)
    if status != 202:
        return verdict
    ticket, seconds = verdict.decode().split()
    deadline, pause = time.monotonic() + float(seconds), 0.1
    while (left := deadline - time.monotonic()) > 0:
        try:
            return post(home, f"{route}?parked={ticket}&seconds={left:.1f}", body, left + PATIENCE)[1]
        except FileNotFoundError:  # The product was removed.
            break
        except (OSError, ValueError):
            time.sleep(min(left, pause := min(pause * 1.5, 1)))
    return b""


def main(home: str, arguments: list[str], post: "Post" = post, clients_variables: str = CLIENTS_VARIABLES) -> int:
    try:
        payload = sys.stdin.buffer.read()
        body = variables(f"{REPORTED} {clients_variables}") + (cut(payload) if len(payload) > MAX_PAYLOAD else payload)
        is_trial = payload.startswith(TRIAL)
        verdict = answer_to_trial(payload) if is_trial else ask(home, "/".join(arguments), body, post)
        sys.stdout.buffer.write(verdict)
        sys.stdout.buffer.flush()
    except (Exception, KeyboardInterrupt):
        return 0
    return WAKE if verdict and "rewake" in arguments else 0


if __name__ == "__main__":
    sys.exit(main(__file__.removesuffix("hook.py") or ".", sys.argv[1:]))
