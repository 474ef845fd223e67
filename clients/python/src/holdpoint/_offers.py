"""An approver's counter-offer: whether to take it, and how a later call is known to be the offered one."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from weakref import WeakKeyDictionary

from ._json import read, write
from ._types import Gate

_MOST_KEPT = 100
_ABSENT = object()


def patched(target: Any, patch: Mapping[str, Any]) -> dict[str, Any]:
    """RFC 7396. A number that replaces a `Decimal` is one too."""
    members = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            members.pop(key, None)
        elif isinstance(value, dict):
            members[key] = patched(members.get(key), value)
        elif isinstance(members.get(key), Decimal) and _type_of(value) is float:
            members[key] = Decimal(str(value))
        else:
            members[key] = value
    return members


def keeps_types(target: Mapping[str, Any], patch: Mapping[str, Any]) -> bool:
    """Whether the patch only replaces values with others of their type. JSON has no date, so one is never replaced."""

    def fits(old: Any, new: Any) -> bool:
        if isinstance(old, dict) and isinstance(new, dict):
            return keeps_types(old, new)
        return new is not None and _type_of(old) is _type_of(new)

    return all(fits(target.get(key, _ABSENT), value) for key, value in patch.items())


def _type_of(value: Any) -> type:
    kind: type = type(value)
    return float if kind in (int, Decimal) else kind


class OpenOffers:
    """Offers that were passed on to a model, which knows nothing of `revises` when it makes the offered call."""

    _of_clients: WeakKeyDictionary[object, OpenOffers] = WeakKeyDictionary()

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {}

    @classmethod
    def of(cls, client: object) -> OpenOffers:
        return cls._of_clients.setdefault(client, cls())

    def note(self, request: Mapping[str, Any], gate: Gate) -> None:
        """Keeps the gate's own offer, and drops the one that it revises."""
        with self._lock:
            self._kept.pop(request.get("revises", {}).get("gateId"), None)
            if status_of_offer(gate) == "open" and gate["decision"]:
                self._kept[gate["id"]] = (request["task"]["key"], request["ask"], gate["decision"]["suggest"])
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]

    def revised_by(self, request: Mapping[str, Any]) -> dict[str, Any] | None:
        with self._lock:
            kept = [(gate_id, *rest) for gate_id, (task, *rest) in self._kept.items() if task == request["task"]["key"]]
        for gate_id, first, suggest in reversed(kept):
            if _as_json({**first, "args": patched(first["args"], suggest)}) == _as_json(request["ask"]):
                return {"gateId": gate_id, "ask": first}
        return None


def status_of_offer(gate: Gate) -> str | None:
    offer: Any = gate.get("offer")
    return offer and offer["status"]


def _as_json(value: Any) -> Any:
    return read(write(value).encode())
