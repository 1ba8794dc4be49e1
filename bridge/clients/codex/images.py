"""Finding the images that a Codex chat made, and copying them out.

Generation needs a ChatGPT login, so this follows the app-server's published schema and has not met a real image.
"""

import asyncio
import base64
import itertools
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.clients.codex import steering
from bridge.clients.codex.folders import settings_folder
from bridge.steering.order import Order
from rooms.home.refused import Refused

MODE = "read-only"
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
# The chat has one turn, which was told to do one thing.
ITEMS_READ = 100


def request_for(prompt: str) -> str:
    return f"Make one image with your image_gen tool. Do not draw it with code or write any file.\n\n{prompt}"


async def collect(order: Order, chat_id: str, answer: str) -> str:
    async with steering.nearest_server(chat_id) as codex:
        page = await codex.request("thread/items/list", threadId=chat_id, limit=ITEMS_READ)
    found = await asyncio.to_thread(generated, chat_id, [row.get("item") for row in page.get("data", ())])
    if not found:
        raise Refused(f"Codex made no image. Its image tool needs a ChatGPT login (`codex login`). It said: {answer}")
    return "\n".join(str(save(name, content, Path(order.dest_dir))) for name, content in found)


def generated(chat_id: str, items: list[Any]) -> list[tuple[str, bytes]]:
    """The file name and content of each image."""
    images = []
    for item in items:
        match item:
            case {"type": "imageGeneration", "failure": {"type": why}}:
                raise Refused(f"Codex could not make the image: {why}. Try again later.")
            case {"type": "imageGeneration", "savedPath": str(saved)} if _is_image(Path(saved)):
                images.append((Path(saved).name, Path(saved).read_bytes()))
            case {"type": "imageGeneration", "status": "completed", "result": str(inline)} if inline:
                images.append(("image.png", base64.b64decode(inline)))
    kept = sorted((settings_folder() / "generated_images" / chat_id).glob("*"))
    return images or [(file.name, file.read_bytes()) for file in kept if _is_image(file)]


def _is_image(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and file.is_file()


def save(name: str, content: bytes, folder: Path) -> Path:
    """Write to a name that is free: cat.png, else cat-2.png, and so on."""
    if folder.resolve() != folder:
        raise Refused(f"{folder} has become a link to {folder.resolve()} since it was checked. Ask again.")
    folder.mkdir(parents=True, exist_ok=True)
    wanted = folder / name
    for number in itertools.count(1):
        file = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        with suppress(FileExistsError), file.open("xb") as stream:
            stream.write(content)
            break
    return file
