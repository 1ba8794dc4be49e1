#!/usr/bin/env python
"""`manage.py VERB` is `meat-proxy VERB`."""

from meatproxy_site.cli import main

if __name__ == "__main__":
    main()
