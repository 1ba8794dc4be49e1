"""Django's settings for SQLite, and for the PostgreSQL and Redis of a shared server."""

from importlib.util import find_spec
from typing import Any

from rooms.home.config import config
from rooms.home.refused import Refused

# The alias of the home's SQLite file while PostgreSQL is in use. Only `meat-proxy move` opens it.
FORMER = "former"
# How long a write waits for the lock, or for a connection, before it is refused.
PATIENCE_S = 5


def sqlite() -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": config().home / "meat-proxy.db",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": PATIENCE_S,
            # Each commit is on the disk before it is answered. On macOS only `fullfsync` empties the drive's cache.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
        },
    }


def postgresql() -> dict[str, Any]:
    _require("MEATPROXY_DATABASE_URL", "dj_database_url", "psycopg_pool")
    import dj_database_url

    try:
        database: dict[str, Any] = dict(dj_database_url.parse(config().database_url, conn_health_checks=True))
    except ValueError:
        raise Refused("MEATPROXY_DATABASE_URL is not a valid URL. Percent-encode the password.") from None
    # A process that freezes while it holds the write lock must not stop the others for good.
    limits = f"-c lock_timeout={PATIENCE_S}s -c idle_in_transaction_session_timeout=60s"
    pool = {"min_size": 1, "max_size": 10, "timeout": PATIENCE_S, "reconnect_timeout": PATIENCE_S}
    # Planning a hot path's query takes longer than running it, and the write lock is held meanwhile.
    planned_once = {"server_side_binding": True, "prepare_threshold": 2}
    return database | {"OPTIONS": {"pool": pool, "options": limits, **planned_once, **database.get("OPTIONS", {})}}


def redis() -> dict[str, Any]:
    _require("MEATPROXY_REDIS_URL", "channels_redis")
    host = {"address": config().redis_url, "socket_timeout": PATIENCE_S, "socket_connect_timeout": PATIENCE_S}
    # A signal is one command here. The layer that keeps queues takes several, and its idle read outlasts the timeout.
    return {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [host]}}


def _require(setting: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise Refused(f"{setting} needs the `team` extra. In a clone of Meat Proxy, run: uv tool install '.[team]'")
