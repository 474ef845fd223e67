"""Runs the blocking client beside an asyncio loop."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextvars
import threading
from collections.abc import Callable
from typing import TypeVar

from ._attempt import Attempt
from ._types import Gate

T = TypeVar("T")


def _start(work: Callable[[], T]) -> concurrent.futures.Future[T]:
    """A thread of its own, because a few long waits would fill the loop's small pool."""
    future: concurrent.futures.Future[T] = concurrent.futures.Future()
    # A future that is running cannot be cancelled, so the work is finished whatever becomes of its caller.
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(
        target=contextvars.copy_context().run, args=(run,), name="holdpoint", daemon=True
    ).start()
    return future


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(_start(work))


async def until_cancelled(attempt: Attempt, wait: Callable[[], Gate]) -> Gate:
    """Awaits one of the attempt's waits. A cancellation gives the gate up before it is raised."""
    waiting = _start(wait)

    def give_up() -> None:
        # A wait that fails has cleaned up after itself.
        if waiting.exception() is None:
            attempt.abandon()

    try:
        return await asyncio.wrap_future(waiting)
    except asyncio.CancelledError:
        attempt.interrupter.interrupt()
        await in_thread(give_up)
        raise
