"""What every client must say of itself. Nothing here imports Django."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Client:
    name: str
    title: str
