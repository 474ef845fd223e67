from __future__ import annotations

import contextlib
import os
import re
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import SplitResult, urlsplit

from . import _json
from ._errors import ApiError, ConfigurationError, UnexpectedResponseError, UnreachableError
from ._tracing import trace_headers

_DEFAULT_URL = "http://127.0.0.1:7420"
# What a proxy in front of Holdpoint answers while Holdpoint is away.
_GATEWAY_STATUSES = (408, 429, 502, 503, 504)


class Interrupted(Exception):
    """Another thread has ended the wait."""


class Interrupter:
    """Lets another thread end a wait, be it a request or the pause between two."""

    def __init__(self) -> None:
        self._is_set = threading.Event()
        self._socket: socket.socket | None = None

    def interrupt(self) -> None:
        self._is_set.set()
        if watched := self._socket:
            with contextlib.suppress(OSError):
                watched.shutdown(socket.SHUT_RDWR)

    def pause(self, seconds: float = 0) -> None:
        if self._is_set.wait(seconds):
            raise Interrupted

    @contextlib.contextmanager
    def watching(self, watched: socket.socket) -> Iterator[None]:
        self._socket = watched
        try:
            self.pause()
            yield
        finally:
            self._socket = None


class Transport:
    """One HTTP exchange. `http.client` follows no redirect, which would carry raw arguments elsewhere."""

    def __init__(
        self,
        url: str | None,
        token: str | None,
        headers: Mapping[str, str],
        timeout_seconds: float,
        ssl_context: ssl.SSLContext | None,
    ) -> None:
        self._address = _address_from(url or os.environ.get("HOLDPOINT_URL") or _DEFAULT_URL)
        self.url = self._address.geturl()
        self.timeout_seconds = timeout_seconds
        self._headers = {
            **{name.lower(): value for name, value in headers.items()},
            "accept": "application/json",
            "authorization": f"Bearer {_token_from(token)}",
        }
        is_encrypted = self._address.scheme == "https"
        self._ssl_context = (ssl_context or ssl.create_default_context()) if is_encrypted else None

    def send(
        self, method: str, path: str, body: Any, seconds: float, interrupter: Interrupter | None = None
    ) -> Any:
        data = None if body is None else _json.write(body).encode()
        headers = self._headers if "traceparent" in self._headers else {**self._headers, **trace_headers()}
        if data is not None:
            headers = {**headers, "content-type": "application/json"}
        host = self._address.netloc
        connection = (
            HTTPSConnection(host, timeout=seconds, context=self._ssl_context)
            if self._ssl_context
            else HTTPConnection(host, timeout=seconds)
        )
        try:
            connection.connect()
            with (interrupter or Interrupter()).watching(connection.sock):
                # The refusal of a large body comes before it has all been sent, and is worth reading.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                    connection.request(method, self._address.path + path, data, headers)
                with connection.getresponse() as response:
                    return self._answer_in(response)
        except OSError as error:
            raise UnreachableError(self.url, error.strerror or str(error)) from error
        except HTTPException as error:
            raise UnreachableError(self.url, "the answer was cut, or was not HTTP") from error
        finally:
            connection.close()

    def _answer_in(self, response: HTTPResponse) -> Any:
        status = response.status
        try:
            answer = _json.read(response.read())
        except (ValueError, ArithmeticError, RecursionError):
            answer = None
        if status == 204:
            return None
        if status < 300:
            if isinstance(answer, dict):
                return answer
            raise UnexpectedResponseError(self.url, "something that is not JSON")
        if status < 400:
            raise UnexpectedResponseError(self.url, "a redirect, which is never followed")

        retry_after = response.getheader("retry-after", "")
        seconds = int(retry_after) if re.fullmatch(r"[0-9]{1,6}", retry_after) else 0
        if isinstance(answer, dict) and all(isinstance(answer.get(name), str) for name in ("code", "detail")):
            raise ApiError(status, answer, seconds)
        if status in _GATEWAY_STATUSES:
            raise UnreachableError(self.url, f"a proxy answered {status}", seconds)
        raise UnexpectedResponseError(self.url, f"status {status} and no problem of Holdpoint's")


def _address_from(text: str) -> SplitResult:
    # The text is never quoted: a token that was pasted into the wrong variable would end up in a log.
    with contextlib.suppress(ValueError):
        address = urlsplit(text.strip().rstrip("/"))
        is_plain = re.fullmatch(r"[!-~]+", address.geturl()) and not re.search(r"[@?#]", text)
        if is_plain and address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    raise ConfigurationError(
        f"Holdpoint's address (HOLDPOINT_URL) must be an http or https URL, such as {_DEFAULT_URL}, "
        "with no user, password, query or fragment."
    )


def _token_from(given: str | None) -> str:
    token = (os.environ.get("HOLDPOINT_TOKEN", "") if given is None else given).strip()
    if not token:
        raise ConfigurationError("There is no Holdpoint token. Pass `token`, or set HOLDPOINT_TOKEN.")
    # `http.client` would quote a bad header's value in its own error.
    if not re.fullmatch(r"[!-~]+", token):
        raise ConfigurationError(
            "The token (HOLDPOINT_TOKEN) holds a space or a character that no token has. Copy it again."
        )
    return token
