from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict


class Gate(TypedDict):
    """A gate as the HTTP API gives it. It has more fields than these, and its `ask` is the masked form."""

    id: str
    kind: str
    status: Literal["pending", "approved", "claimed", "rejected", "expired", "withdrawn"]
    version: int
    agent: str
    task: dict[str, Any]
    callId: str
    ask: dict[str, Any]
    risk: dict[str, Any]
    deadline: str | None
    decision: dict[str, Any] | None
    claim: dict[str, Any] | None
    withdrawal: dict[str, Any] | None
    ruling: dict[str, Any]
    review: dict[str, Any] | None
    advice: str | None
    claimable: bool
    leaseSeconds: int | None


class Restart(TypedDict):
    """What to run a task with. It has more fields than these."""

    #: None where it is withheld, or the task never stated one.
    prompt: str | None
    config: dict[str, str]
    agent: str
    #: `prompt` or `config.NAME`, where it is left out as masked or erased. Use your own copy.
    withheld: list[str]
    by: dict[str, str]
    note: str | None


class RestartedTask(TypedDict):
    """A task as the HTTP API gives it. It has more fields than these."""

    id: str
    key: str
    restart: Restart
    position: str


class Options(TypedDict, total=False):
    """The fields of a request, and how to wait for its answer. A mapping's keys are the API's."""

    #: A task's key, or the task. With no key, the call is a task of its own, which is ended afterwards.
    task: str | Mapping[str, Any]
    #: Random by default. Pass your own, and a repeat finds the same gate, so that the action runs once.
    call_id: str
    #: Defaults to `join`.
    on_busy: Literal["refuse", "join", "supersede"]
    turn: str
    intent: str
    timeout: Mapping[str, Any]
    lease_seconds: int
    labels: Mapping[str, str]
    user_request: str
    boundaries: Sequence[str]
    impacts: Sequence[str]
    delegation: Mapping[str, str]
    safety_hold: Mapping[str, str]
    offer_grant: bool
    #: An earlier gate of this task whose rejection offered this call: `{"gateId": …, "ask": …}`.
    revises: Mapping[str, Any]
    #: When a rejection offers other arguments, ask for those and run with them. `True` takes an offer that only
    #: replaces values with others of their type; a function of the new arguments and the gate decides for itself.
    take_offer: bool | Callable[[dict[str, Any], Gate], bool]
    #: Files or folders that the action runs or applies. They are shown, and if one changes, it does not run.
    attach: Sequence[str | os.PathLike[str]]
    #: The id of the last message that you have, or "" if none. The gate that you get then has `messages`.
    messages_after: str
    #: How long to keep trying a server that has never answered this call. Defaults to 60.
    connect_seconds: float
    #: How long to keep trying to report the outcome. Defaults to 30.
    report_seconds: float
    #: The gate has to wait. Called again when it changes, as on a vote or an escalation.
    on_pending: Callable[[Gate], object]
