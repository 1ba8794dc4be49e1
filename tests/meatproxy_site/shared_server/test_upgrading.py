"""What the first release stored can be searched in any script, and keeps what was read, on both databases."""

import os
import re
import subprocess
import sys

import httpx
import pytest

from tests.meatproxy_site.shared_server.test_processes import postgres  # noqa: F401
from tests.support.servers import Unprepared

SAID = ["请修改数据库的配置", "कल तक किताब भेजें", "The café's API", "plain words"]
AS_RELEASED = f"""
import django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

apps = MigrationExecutor(connection).migrate([("rooms", "0002_search")]).apps
room = apps.get_model("rooms", "Room").objects.create(label="ember", key="ember", read_up_to=2)
for text in {SAID!a}:
    apps.get_model("rooms", "Message").objects.create(room=room, sender_name="lead", text=text)
"""


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_old_messages_are_found_and_the_unread_stay_unread(home, request, database):
    settings = {"database_url": request.getfixturevalue("postgres").new_database()} if database != "sqlite" else {}
    server = Unprepared(home / "site", **settings)
    server.home.mkdir(mode=0o700, exist_ok=True)
    variables = {f"MEATPROXY_{name.upper()}": str(value) for name, value in (settings | {"home": server.home}).items()}
    environment = os.environ | variables | {"DJANGO_SETTINGS_MODULE": "meatproxy_site.settings"}
    subprocess.run([sys.executable, "-c", AS_RELEASED], env=environment, check=True)
    with server:
        reader = server.agent("reader", "ember")
        for query, text in zip(("数据库", "किताब", "cafe", "WORD"), SAID, strict=True):
            assert reader.call("history", query=query).texts == [text]
        page = httpx.get(f"{server.url}/rooms/ember/", cookies=httpx.get(server.sign_in_link()).cookies).text
        assert re.findall(r'data-id="(\d+)" data-unread', page) == ["3", "4"]
