from typing import Any

from meatproxy_site.database import moving
from rooms.core.verb import Verb


class Command(Verb):
    help = "Copy the home's SQLite database, whole, into the empty PostgreSQL of MEATPROXY_DATABASE_URL."
    example = "MEATPROXY_DATABASE_URL=postgresql://meat@db.example.com/meat meat-proxy move"

    def handle(self, *args: Any, **options: Any) -> None:
        for table, rows in moving.to_postgresql().items():
            if rows:
                self.stdout.write(f"{rows:>10,}  {table}")
        self.stdout.write("Moved. config.toml now names PostgreSQL, and the SQLite file is left where it was.")
