import logging
import os
import socket
import sys
from logging.handlers import RotatingFileHandler
from typing import Any

from filelock import FileLock, Timeout

from bridge.clients.registry import in_a_chat
from bridge.clients.shells import is_an_agents_shell
from bridge.installing.server import running
from meatproxy_site.board import sign_in
from meatproxy_site.database import engines, upgrades
from rooms.core import database
from rooms.core.verb import Verb
from rooms.home import client, credentials
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.starting import SQLITE_LOCK, own_file
from rooms.needs.alerts import services
from rooms.storage import watch
from secrets_gate.programs import commit_hook

LOG_BYTES = 2_000_000
# Each parked call holds one descriptor, and macOS starts with 256.
DESCRIPTORS = 10_240


class Command(Verb):
    help = "Run the server, and print a link that signs a browser in to the board."
    example = "MEATPROXY_PORT=9000 meat-proxy serve"

    def handle(self, *args: Any, **options: Any) -> None:
        refuse_unsafe_settings()
        services.configured()  # A URL that cannot be used is refused now, and not when an alert is due.
        credentials.create_home()
        lock = FileLock(own_file("lock"), blocking=False)
        try:
            lock.acquire()
        except Timeout:
            refuse_if_it_has_a_fault()
            self.stdout.write(f"Meat Proxy is already running for {config().home}. `meat-proxy open` shows its board.")
            return
        refuse_beside_sqlite()
        refuse_if_port_is_busy()
        start_logging()
        raise_descriptor_limit()
        if not config().database_url:
            watch.start(engines.sqlite()["NAME"])
        try:
            self.serve()
        finally:
            database.close()

    def serve(self) -> None:
        with FileLock(config().home / "migrating.lock"):
            copy = upgrades.migrate()
        watch.stamp()
        if copy:
            self.stdout.write(f"Upgraded the database. The old one is kept as {copy}.")
        commit_hook.upgrade(in_a_chat())
        from meatproxy_site.server import serving  # Half of the start-up time, so not before it is needed.

        serving.run(self.announce)

    def announce(self) -> None:
        self.stdout.write(f"Meat Proxy is listening on {config().url}")
        if is_an_agents_shell(os.environ):
            self.stdout.write("Run `meat-proxy open` in your own terminal to see the board.")
        else:
            self.stdout.write(f"Open the board (this link works once): {sign_in.new_link()}")
        self.stdout.flush()
        watch.check_in_background()


def refuse_unsafe_settings() -> None:
    if config().server_url:
        raise Refused(f"this machine uses the server at {config().url}. To run its own, `meat-proxy uninstall` first.")
    if not config().listen.startswith("127.") and not config().public_url:
        raise Refused(
            f"listening on {config().listen} opens the server to other machines, which needs MEATPROXY_PUBLIC_URL: "
            "the address of your TLS proxy or tunnel. Set it, or remove MEATPROXY_LISTEN."
        )
    if config().redis_url and not config().database_url:
        raise Refused("MEATPROXY_REDIS_URL joins processes that share PostgreSQL. Set MEATPROXY_DATABASE_URL too.")


def refuse_beside_sqlite() -> None:
    """Behind one proxy, the two would each see half of the calls."""
    if not config().database_url:
        return
    try:
        with FileLock(config().home / SQLITE_LOCK, timeout=1):  # Another process may be asking the same.
            pass
    except Timeout:
        raise Refused(
            f"a server is running on SQLite for {config().home}. `meat-proxy uninstall` stops it, "
            "and `meat-proxy move` then brings its history along."
        ) from None


def refuse_if_port_is_busy() -> None:
    try:
        socket.create_server((config().listen, config().port)).close()
    except OSError as error:
        refuse_if_it_has_a_fault()
        holder = "a Meat Proxy with another home has it" if client.health(1) else os.strerror(error.errno or 0)
        raise Refused(
            f"port {config().port} is busy or not allowed ({holder}). Stop what is using it, or set MEATPROXY_PORT."
        ) from None


def refuse_if_it_has_a_fault() -> None:
    if fault := running.fault():
        raise Refused(f"a server is running (pid {fault['pid']}), but {fault['cause']}. {fault['remedy']}")


def start_logging() -> None:
    file = RotatingFileHandler(own_file("log"), maxBytes=LOG_BYTES, backupCount=2, encoding="utf-8")
    logging.basicConfig(handlers=[file], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.raiseExceptions = False  # A full disk must not turn each log line into a traceback.
    for package in ("meatproxy_site", "rooms", "claims", "secrets_gate", "bridge"):
        logging.getLogger(package).setLevel(logging.INFO)
    # Its warnings repeat the URL, which for a sign-in link holds the code.
    logging.getLogger("django.request").setLevel(logging.ERROR)


def raise_descriptor_limit() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(DESCRIPTORS, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
