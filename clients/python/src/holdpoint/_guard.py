from __future__ import annotations

import traceback
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ._attempt import Attempt
from ._threads import in_thread, until_cancelled
from ._transport import Transport
from ._types import Gate, Options

# The server's limit is 10,000 UTF-16 code units.
_SUMMARY_BYTES = 20_000
_CUT_MARK = " … (cut)"


@dataclass
class Approval:
    """Leave to run an action once, now."""

    #: The copy that was approved, unmasked. Act on this, and not on your own object.
    ask: dict[str, Any] = field(repr=False)
    gate: Gate
    #: Set it to say in the outcome what was done.
    summary: str | None = None

    @property
    def args(self) -> dict[str, Any]:
        """A tool call's arguments."""
        args: dict[str, Any] = self.ask["args"]
        return args


class Guard:
    """For `with` or `async with`. Its block runs only on an approval that it has claimed."""

    _is_unused = False

    def __init__(self, transport: Transport, ask: Mapping[str, Any], options: Options) -> None:
        if ask.get("kind") not in ("tool", "workflow"):
            raise TypeError(
                '`guard` takes an ask of the kind "tool" or "workflow". Use `ask` for the others.'
            )
        self._attempt = Attempt(transport, ask, options)
        self._is_unused = True

    def __enter__(self) -> Approval:
        return self._approve(self._take().acquire())

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._report(error)

    async def __aenter__(self) -> Approval:
        attempt = self._take()
        return self._approve(await until_cancelled(attempt, attempt.acquire))

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        await in_thread(lambda: self._report(error))

    def __del__(self) -> None:
        if self._is_unused:
            warnings.warn("`guard(ask)` asked nobody: it needs `with` or `async with`.", RuntimeWarning, 2)

    def _take(self) -> Attempt:
        # A second entry would repeat the claim key, which the server takes for a lost reply.
        if not self.__dict__.pop("_is_unused", False):
            raise RuntimeError("A guard is entered once. Call `guard` again for another action.")
        return self._attempt

    def _approve(self, gate: Gate) -> Approval:
        self._approval = Approval(self._attempt.request["ask"], gate)
        return self._approval

    def _report(self, error: BaseException | None) -> None:
        summary = self._approval.summary
        if error is not None:
            summary = "".join(traceback.format_exception_only(type(error), error)).strip()
        outcome = {
            "result": "succeeded" if error is None else "failed",
            "summary": summary and _fitted(str(summary)),
        }
        is_leaving = error is not None and not isinstance(error, Exception)
        self._attempt.report(self._approval.gate, outcome, is_hurried=is_leaving)


def _fitted(summary: str) -> str:
    """Cuts between words, because half of a secret may no longer look like one to the server's masking."""
    units = summary.encode("utf-16-le", "surrogatepass")
    if len(units) <= _SUMMARY_BYTES:
        return summary
    kept = units[: _SUMMARY_BYTES - 2 * len(_CUT_MARK)].decode("utf-16-le", "ignore")
    last_break = max(kept.rfind(" "), kept.rfind("\n"))
    return (kept[:last_break] if last_break > max(len(kept) - 1000, 0) else kept) + _CUT_MARK
