"""A real nginx with TLS, configured from the text of the docs."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.support.isolation import SYSTEM_PATH, free_port, need
from tests.support.machines.engine import Engine

GUIDE = Path(__file__).parents[3] / "docs" / "reference" / "shared-server.md"


class Proxy(Engine):
    def __init__(self, folder, *upstream_ports):
        self.program = need(shutil.which("nginx", path=SYSTEM_PATH) or "nginx")  # The sandbox's PATH has no sbin.
        self.folder, self.port = folder, free_port()
        self.url, self.certificate = f"https://localhost:{self.port}", folder / "agents.pem"
        folder.mkdir()
        subprocess.run(
            [need("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
             "-config", "/dev/null", "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost",
             "-keyout", folder / "agents.key", "-out", self.certificate],
            check=True, capture_output=True,
        )  # fmt: skip
        site = re.search(r"```nginx\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
        site = site.replace("listen 443", f"listen 127.0.0.1:{self.port}").replace("/etc/ssl", str(folder))
        site = site.replace("server 127.0.0.1:8765;", "".join(f"server 127.0.0.1:{p};" for p in upstream_ports))
        scratch = "".join(f"{k}_temp_path {folder};" for k in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch} {site} }}"
        )

    @property
    def tls(self):
        return ssl.create_default_context(cafile=self.certificate)

    def _spawn(self):
        return subprocess.Popen([self.program, "-e", self.folder / "error.log", "-c", self.folder / "nginx.conf"])

    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False
