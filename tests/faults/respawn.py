"""Forks a `meat-proxy serve` for each line on stdin. Most of a start is importing, which is done here once."""

import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"

if __name__ == "__main__":
    django.setup()
    import meatproxy_site.asgi  # noqa: F401
    from meatproxy_site import cli

    for _ in sys.stdin:
        if not os.fork():
            print(os.getpid(), flush=True)
            sys.argv[1:] = ["serve"]
            sys.exit(cli.main())
        os.wait()
