from bridge.waking import ladder


async def run() -> None:
    await ladder.run()
