"""What a client runs as it connects, to be given the token. So its settings hold none, and are safe to commit.

python -I -m bridge.installing.headers CLIENT HOME
"""

import json
import os
import sys

from bridge.clients.capabilities import INSTALLING
from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import Refused


def main(client: str, home: str) -> None:
    os.environ["MEATPROXY_HOME"] = home
    # A proxy may well be the way to another machine's server.
    if not config().server_url and (variable := INSTALLING.require(client).proxy_of_our_parent()):
        raise Refused(f"{variable} would take the token to a proxy. Run `meat-proxy install` where that is set.")
    print(json.dumps({"Authorization": f"Bearer {credentials.for_agents()}"}))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Refused as refusal:
        sys.exit(str(refusal))
