from inspect import isawaitable

import anyio


async def until(condition, seconds=30, pause=0.01):
    """The first true value of `condition()`, which may be a coroutine function."""
    with anyio.fail_after(seconds):
        while True:
            value = condition()
            if value := await value if isawaitable(value) else value:
                return value
            await anyio.sleep(pause)


async def room_shows(room, condition, seconds=30):
    """Asks at every update, so that a state which lasts one tick is not missed."""
    with anyio.fail_after(seconds):
        await room.until(condition)
