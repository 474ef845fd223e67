from __future__ import annotations

import logging
import random
import time
from collections.abc import Callable
from typing import TypeVar

from ._errors import ApiError, UnreachableError
from ._transport import Interrupter

T = TypeVar("T")

logger = logging.getLogger("holdpoint")

_FIRST_DELAY_SECONDS = 0.2
# Short, so that a runner is back well within its lease once the server is.
_LONGEST_DELAY_SECONDS = 5.0


def persist(send: Callable[[], T], give_up_at: Callable[[], float], interrupter: Interrupter) -> T:
    """Repeats a request, which must be safe to repeat, through the failures that may pass."""
    ceiling = _FIRST_DELAY_SECONDS
    while True:
        interrupter.pause()
        try:
            return send()
        except (ApiError, UnreachableError) as error:
            interrupter.pause()
            if isinstance(error, ApiError) and error.status not in (429, 503):
                raise
            # The jitter keeps a fleet from returning at once.
            delay = error.retry_after_seconds + random.SystemRandom().uniform(ceiling / 2, ceiling)
            if time.monotonic() + delay > give_up_at():
                raise
            logger.info("%s Trying again in %.1f s.", error, delay)
        interrupter.pause(delay)
        ceiling = min(ceiling * 2, _LONGEST_DELAY_SECONDS)
