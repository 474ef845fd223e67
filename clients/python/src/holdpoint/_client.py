from __future__ import annotations

import math
import ssl
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, overload
from urllib.parse import quote

from ._attempt import Attempt
from ._decorator import Decorator, F
from ._guard import Guard
from ._json import snapshot
from ._retry import persist
from ._threads import until_cancelled
from ._transport import Interrupter, Transport
from ._types import Gate, Options, RestartedTask

if TYPE_CHECKING:
    # Type checkers have it built in, so it need not be installed.
    from typing_extensions import Unpack

_LONGEST_WAIT_SECONDS = 60


class Holdpoint:
    """A client for one token. It holds no connection, and may be shared between threads.

    `url` defaults to HOLDPOINT_URL and then to http://127.0.0.1:7420, and `token` to HOLDPOINT_TOKEN.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        request_timeout_seconds: float = 15,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._transport = Transport(url, token, headers or {}, request_timeout_seconds, ssl_context)
        self.url = self._transport.url

    @overload
    def guard(self, ask: Mapping[str, Any], /, **options: Unpack[Options]) -> Guard: ...

    @overload
    def guard(self, function: F, /) -> F: ...

    @overload
    def guard(
        self,
        /,
        *,
        name: str | None = None,
        exclude: Collection[str] = (),
        per_call: Callable[[dict[str, Any]], Options] | None = None,
        **options: Unpack[Options],
    ) -> Callable[[F], F]: ...

    def guard(self, target: Any = None, /, **options: Any) -> Any:
        """Asks, waits through any outage, claims the approval, runs the action once and reports how it went.

        With an ask it is a context manager, and otherwise a decorator. If the action was not allowed, it
        raises a `GateError`.

        A decorator takes the tool's `name`, the parameters to `exclude` from the ask, and `per_call`, which
        makes further options from each call's arguments.
        """
        rest: Any = options
        if isinstance(target, Mapping):
            return Guard(self._transport, target, rest)
        if target is not None and not callable(target):
            raise TypeError(
                '`guard` takes a function, or an ask such as {"kind": "tool", "name": …, "args": …}.'
            )
        name, exclude, per_call = rest.pop("name", None), rest.pop("exclude", ()), rest.pop("per_call", None)
        decorator = Decorator(self._transport, name, exclude, per_call, rest)
        return decorator if target is None else decorator(target)

    def ask(self, ask: Mapping[str, Any], /, **options: Unpack[Options]) -> Gate:
        """Asks and waits, for what is not claimed: a question, a plan, a visual or a model change.

        It returns the settled gate whatever its status, and raises `TaskStoppedError` in a stopped task.
        """
        return Attempt(self._transport, ask, options).answer()

    async def ask_async(self, ask: Mapping[str, Any], /, **options: Unpack[Options]) -> Gate:
        """`ask`, without blocking the event loop."""
        attempt = Attempt(self._transport, ask, options)
        return await until_cancelled(attempt, attempt.answer)

    def restarts(self, after: str | int | None = None) -> Iterator[RestartedTask]:
        """Each task as it is restarted, or handed to this agent. It blocks, and waits through any outage.

        `after` is the `position` of the last one that you acted on. By default it starts with this call.
        """
        start = self.request("GET", "/v1/restarts")["position"] if after is None else after
        return self._restarts_after(str(start))

    def _restarts_after(self, position: str) -> Iterator[RestartedTask]:
        while True:
            path = f"/v1/restarts?after={quote(position, safe='')}&wait={_LONGEST_WAIT_SECONDS}"
            answer = persist(partial(self.request, "GET", path), lambda: math.inf, Interrupter())
            yield from answer["items"]
            position = answer["position"]

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Sends one request to any JSON route, such as `request("GET", "/v1/me")`, and does not retry."""
        if not path.startswith("/"):
            raise ValueError('The path must start with "/", as "/v1/me" does.')
        seconds = self._transport.timeout_seconds + (_LONGEST_WAIT_SECONDS if "wait=" in path else 0)
        return self._transport.send(method, path, snapshot(body), seconds)
