from __future__ import annotations

from typing import Any

from ._types import Gate


class HoldpointError(Exception):
    """The parent of every error that this package defines. No message holds a token."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Task queues pickle errors, and the default would call a subclass with its message alone.
        return _unpickle, (type(self), self.args), self.__dict__


def _unpickle(kind: type[HoldpointError], args: tuple[Any, ...]) -> HoldpointError:
    return kind.__new__(kind, *args)


class ConfigurationError(HoldpointError):
    """The address or the token is missing, or cannot be right. Nothing was sent."""


class AttachmentError(HoldpointError):
    """A file cannot be attached, so the action was not run."""


class ApiError(HoldpointError):
    """Holdpoint answered, and refused. `code` is stable, and the thing to branch on."""

    def __init__(self, status: int, problem: dict[str, Any], retry_after_seconds: float) -> None:
        super().__init__(problem["detail"])
        self.status = status
        self.problem = problem
        self.retry_after_seconds = retry_after_seconds
        self.code: str = problem["code"]
        self.gate: Gate | None = problem.get("gate")


class UnreachableError(HoldpointError):
    """No answer came from Holdpoint. The request may or may not have taken effect."""

    def __init__(self, url: str, reason: str, retry_after_seconds: float = 0) -> None:
        super().__init__(
            f"Cannot reach Holdpoint at {url}: {reason}. "
            "Check that it is running (`holdpoint up`) and that the address is right."
        )
        self.retry_after_seconds = retry_after_seconds


class UnexpectedResponseError(HoldpointError):
    """Something answered, but not as Holdpoint does: a redirect, or a page that is not JSON."""

    def __init__(self, url: str, what: str) -> None:
        super().__init__(
            f"{url} answered with {what}. Check that this is Holdpoint's own address, with the right scheme."
        )
