from __future__ import annotations

import contextlib
import functools
import math
import re
import secrets
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast
from urllib.parse import quote, urlencode

from ._attachments import assert_present, changes_between, paths_to_attach, read_attachments
from ._errors import ApiError, HoldpointError, UnexpectedResponseError, UnreachableError
from ._gate_errors import AlreadyClaimedError, CallChangedError, GateError, TaskStoppedError, obstacle_of
from ._json import snapshot, write
from ._offers import OpenOffers, keeps_types, patched, status_of_offer
from ._retry import logger, persist
from ._transport import Interrupter, Transport
from ._types import Gate, Options

# Under the idle time-out of common proxies.
_WAIT_SECONDS = 25
_CLEAN_UP_SECONDS = 3
# A claim whose answer may have lain unread for longer, as in a laptop's sleep, is confirmed before the action.
_FRESH_SECONDS = 5
# A claim that waits carries its ask each time, and the server holds it meanwhile.
_LONGEST_WAITING_ASK = 8192
_OUR_OPTIONS = ("attach", "connect_seconds", "messages_after", "report_seconds", "on_pending", "take_offer")


def check_options(options: Options) -> None:
    for name in options:
        if name not in Options.__annotations__:
            raise TypeError(
                f"There is no option `{name}`. The options are {', '.join(Options.__annotations__)}."
            )


class Attempt:
    """One attempt to get one gate through: the requests, their retries, and the clean-up."""

    def __init__(self, transport: Transport, ask: Mapping[str, Any], options: Options) -> None:
        check_options(options)
        fields: dict[str, Any] = {
            re.sub(r"_(.)", lambda match: match[1].upper(), name): value
            for name, value in options.items()
            if name not in _OUR_OPTIONS and value is not None
        }
        given = fields.pop("task", {})
        task = {"key": given} if isinstance(given, str) else dict(given)
        call_id = fields.setdefault("callId", f"call-{secrets.token_hex(10)}")
        self._owns_task = task.get("key") is None
        if self._owns_task:
            # A call id is unique only within its task, so a repeat must make up the same key.
            task["key"] = call_id

        self.request = snapshot({"onBusy": "join", **fields, "task": task, "ask": ask})
        self.interrupter = Interrupter()
        self._transport = transport
        self._options = options
        self._offers = OpenOffers.of(transport)
        self._given = self.request["ask"]
        self._paths = paths_to_attach(options.get("attach") or (), ask.get("kind"))
        self._changes: list[str] = []
        self._claim_key = secrets.token_hex(24)
        self._gate: Gate | None = None
        self._may_have_opened = False
        self._will_run = False
        # By the wall clock, which goes on during a sleep. None unless the server has said that the claim is ours.
        self._fresh_until: float | None = None
        self._has_failed = False
        self._give_up_at = math.inf

    def acquire(self) -> Gate:
        """Returns only if the action must run now."""
        self._will_run = True
        with self._abandoning():
            gate = self._settle()
            while self._take_offer(gate):
                gate = self._settle()
            if self._fresh_until is not None and time.time() < self._fresh_until:
                return gate
            # The claim may be ours, from a request whose answer was lost. Only the server can say.
            if gate["status"] != "claimed" and (obstacle := obstacle_of(gate)):
                raise obstacle
            claimed = self._persist("POST", f"/v1/gates/{gate['id']}/claim", self._claim_now)
            if claimed["status"] != "claimed":
                raise UnexpectedResponseError(self._transport.url, "a gate that is not claimed")
            return claimed

    def answer(self) -> Gate:
        """The settled gate, whatever its status."""
        with self._abandoning():
            gate = self._settle()
        # Ending the task would withdraw an approval that the caller is about to claim.
        if not (gate["status"] == "approved" and gate["claimable"]):
            self._end_own_task()
        return gate

    def report(self, gate: Gate, outcome: dict[str, Any], is_hurried: bool) -> None:
        """Raises no error of ours: the action has run, and its result or error belongs to the caller."""
        seconds = self._options.get("report_seconds", 30)
        if is_hurried:
            seconds = min(seconds, _CLEAN_UP_SECONDS)
        try:
            self._post_within(seconds, f"/v1/gates/{gate['id']}/outcome", outcome)
        except HoldpointError as error:
            logger.warning("The outcome of gate %s was not reported. %s", gate["id"], error)
        self._end_own_task()

    def abandon(self) -> None:
        """Leaves no live gate, and no claim without an outcome, when the action will not be run."""
        try:
            if self._gate is None and self._may_have_opened:
                # Asking again finds the gate even if the first request is still on its way.
                self._keep(self._post_within(_CLEAN_UP_SECONDS, "/v1/gates", self.request))
            if self._gate is not None:
                self._give_up(f"/v1/gates/{self._gate['id']}")
                self._end_own_task()
        except HoldpointError as error:
            logger.warning("The request may not have been withdrawn. %s", error)

    @contextlib.contextmanager
    def _abandoning(self) -> Iterator[None]:
        try:
            yield
        except (AlreadyClaimedError, CallChangedError):
            if self._fresh_until is not None:
                self.abandon()
            # Unless our own files changed, the gate is another attempt's, which may still be at work.
            elif self._changes:
                self._end_own_task()
            raise
        except GateError:
            self._end_own_task()
            raise
        except BaseException:
            self.abandon()
            raise

    def _take_offer(self, gate: Gate) -> bool:
        """Turns to the call that a rejection offers. Its id follows from the gate's, so a replay finds it again."""
        take = self._options.get("take_offer")
        # One that was taken is followed too: a replay must find out that the offered call has run.
        if not take or not gate["decision"] or status_of_offer(gate) not in ("open", "taken"):
            return False
        suggest = gate["decision"]["suggest"]
        args = patched(self._given["args"], suggest)
        if not (take(snapshot(args), gate) if callable(take) else keeps_types(self._given["args"], suggest)):
            return False
        self.request.update(callId=f"offer-{gate['id']}", revises={"gateId": gate["id"], "ask": self.request["ask"]})
        self._given = {**self._given, "args": args}
        self._gate, self._may_have_opened = None, False
        return True

    def _ask_now(self) -> dict[str, Any]:
        ask: dict[str, Any] = self._given
        if not self._paths:
            return ask
        return {**ask, "attachments": [*(ask.get("attachments") or ()), *read_attachments(self._paths)]}

    def _claim_now(self) -> dict[str, Any]:
        """Read for each try, since an outage is a wait too. The server withdraws a changed ask's approval."""
        ask = self._ask_now()
        if self._paths:
            self._changes = changes_between(self.request["ask"]["attachments"], ask["attachments"])
        if self._changes and self._fresh_until is not None:
            raise CallChangedError(self._gate, self._changes)
        return {"claimKey": self._claim_key, "ask": ask}

    def _settle(self) -> Gate:
        assert_present(self._paths)
        self.request["ask"] = self._ask_now()
        if "revises" not in self.request and (revises := self._offers.revised_by(self.request)):
            self.request["revises"] = revises
        self._give_up_at = time.monotonic() + self._options.get("connect_seconds", 60)
        key, read_at = {"claimKey": self._claim_key} if self._will_run else {}, time.time()
        gate = self._persist("POST", "/v1/gates", lambda: {**self.request, **key})
        if key and gate["status"] == "claimed":
            # An outage is a wait too, after which the files are read again.
            self._fresh_until = 0 if self._has_failed and self._paths else read_at + _FRESH_SECONDS
        wait_seconds = min(_WAIT_SECONDS, (gate.get("leaseSeconds") or math.inf) / 2)
        on_pending, shown = self._options.get("on_pending"), 0
        while gate["status"] == "pending":
            if on_pending and gate["version"] != shown:
                on_pending(gate)
            shown = gate["version"]
            gate = self._answer_to(functools.partial(self._wait, gate, wait_seconds))
        return gate

    def _wait(self, gate: Gate, seconds: float) -> Any:
        """The gate as it is after one wait, which claims it too where it may."""
        path = f"/v1/gates/{gate['id']}"
        # Files must be read again between the verdict and the claim. A server that failed may have no room for the ask.
        may_claim = self._will_run and gate["claimable"] and not self._paths and not self._has_failed
        if not may_claim or len(write(self._given)) > _LONGEST_WAITING_ASK:
            return self._send("GET", path, None, seconds)
        end = time.time() + seconds
        try:
            answer = self._send("POST", f"{path}/claim", self._claim_now(), seconds)
        except ApiError as error:
            if error.code == "not_approved" and error.gate:
                return error.gate
            raise
        if (answer or {}).get("status") == "claimed":
            self._fresh_until = min(time.time(), end) + _FRESH_SECONDS
        return answer

    def _persist(self, method: str, path: str, body: Callable[[], Any]) -> Gate:
        return self._answer_to(lambda: self._send(method, path, body()))

    def _answer_to(self, send: Callable[[], Any]) -> Gate:
        try:
            answer = persist(send, lambda: self._give_up_at, self.interrupter)
        except ApiError as error:
            if reason := self._reason_for(error):
                raise reason from None
            raise
        return self._keep(answer)

    def _keep(self, answer: Any) -> Gate:
        if not {"id", "status", "task"} <= (answer or {}).keys():
            raise UnexpectedResponseError(self._transport.url, "something that is not a gate")
        self._gate = cast(Gate, answer)
        if not self._owns_task:
            self._offers.note(self.request, self._gate)
        return self._gate

    def _send(self, method: str, path: str, body: Any, wait_seconds: float = 0) -> Any:
        query = {"wait": wait_seconds or None, "messagesAfter": self._options.get("messages_after")}
        if given := {name: value for name, value in query.items() if value is not None}:
            path += f"?{urlencode(given)}"
        before, self._may_have_opened = self._may_have_opened, True
        try:
            seconds = self._transport.timeout_seconds + wait_seconds
            answer = self._transport.send(method, path, body, seconds, self.interrupter)
        except ApiError as error:
            self._may_have_opened = before or error.status >= 500
            self._has_failed |= error.status != 409
            self._give_up_at = math.inf
            raise
        except HoldpointError as error:
            self._has_failed = True
            was_not_sent = isinstance(error.__cause__, (ConnectionRefusedError, socket.gaierror))
            self._may_have_opened = before or (isinstance(error, UnreachableError) and not was_not_sent)
            raise
        self._give_up_at = math.inf
        return answer

    def _reason_for(self, error: ApiError) -> GateError | None:
        if error.code == "already_claimed":
            return AlreadyClaimedError(error.gate)
        if error.code == "call_changed":
            return CallChangedError(error.gate, self._changes)
        if error.code == "not_approved" and error.gate:
            return obstacle_of(error.gate)
        if error.code != "task_stopped":
            return None
        with contextlib.suppress(HoldpointError, LookupError, UnicodeError):
            path = f"/v1/tasks?key={quote(self.request['task']['key'], safe='')}"
            task = self._transport.send("GET", path, None, _CLEAN_UP_SECONDS)["items"][0]
            return TaskStoppedError(error.gate, task["stop"])
        return TaskStoppedError(error.gate, None)

    def _give_up(self, path: str) -> None:
        try:
            if self._fresh_until is None:
                self._post_within(_CLEAN_UP_SECONDS, f"{path}/withdrawal", {})
                return
        except ApiError as error:
            if error.code != "already_settled":
                raise
            if not (self._will_run and error.gate and error.gate["status"] == "claimed"):
                return
            # Only the holder of the claim gets past this, so we never report on another's action.
            claim = {"claimKey": self._claim_key, "ask": self.request["ask"]}
            self._post_within(_CLEAN_UP_SECONDS, f"{path}/claim", claim)
        outcome = {"result": "failed", "summary": "Given up after the claim. The action was not run."}
        self._post_within(_CLEAN_UP_SECONDS, f"{path}/outcome", outcome)

    def _end_own_task(self) -> None:
        if self._owns_task and self._gate:
            with contextlib.suppress(HoldpointError):
                self._post_within(_CLEAN_UP_SECONDS, f"/v1/tasks/{self._gate['task']['id']}/end", {})

    def _post_within(self, seconds: float, path: str, body: Any) -> Any:
        """Persists for so long and no longer, whether or not the attempt has been interrupted."""
        end = time.monotonic() + seconds

        def send() -> Any:
            left = min(max(end - time.monotonic(), 1), self._transport.timeout_seconds)
            return self._transport.send("POST", path, body, left)

        return persist(send, lambda: end, Interrupter())
