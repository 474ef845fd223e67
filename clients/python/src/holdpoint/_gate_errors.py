"""Why an action did not run. Each message is written to be handed to a model as the tool's result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ._errors import HoldpointError
from ._json import write
from ._offers import status_of_offer
from ._types import Gate

_DECIDERS = {"policy": "policy", "model": "a reviewing model", "agent": "the coordinator"}
_WITHDRAWALS = {
    "agent_ended": "its agent gave it up",
    "answered_at_terminal": "it was answered at the terminal",
    "superseded": "a newer turn replaced it",
    "runner_lost": "its runner was out of touch for too long",
    "policy_changed": "the policy changed",
    "unclaimed": "its approval was not used in time",
    "restored": "Holdpoint was restored from a backup",
}


class GateError(HoldpointError):
    """The action was not run by this call. `note` is the reason that was given, if any."""

    code: ClassVar[str]

    def __init__(self, gate: Gate | None, note: str | None, message: str) -> None:
        super().__init__(f"{message} Note: {note}" if note else message)
        self.gate = gate
        self.note = note


class RejectedError(GateError):
    """A person, a coordinator, policy or a model said no. `suggest` is a counter-offer's JSON merge patch, or None."""

    code = "rejected"
    gate: Gate

    def __init__(self, gate: Gate) -> None:
        decision = gate["decision"] or {}
        by = decision["by"]
        who = _DECIDERS.get(by["type"]) or (decision["onBehalfOf"] or by)["name"]
        grounds = {"model": gate["review"], "policy": gate["ruling"]}.get(by["type"]) or {}
        advice = gate["advice"] or "Do not try it again unchanged."
        self.suggest: dict[str, Any] | None = decision.get("suggest")
        if self.suggest and status_of_offer(gate) != "taken":
            advice = (
                f"They suggest these changes to its arguments, as a JSON merge patch: {write(self.suggest)} If that "
                "serves the task, make the call again with exactly those changes, and every other argument as it was."
            )
        message = f"The action was rejected by {who}, and was not run. {advice}"
        super().__init__(gate, decision["note"] or grounds.get("reason"), message)


class ExpiredError(GateError):
    """Nobody decided before the deadline. It is not a refusal."""

    code = "expired"
    gate: Gate

    def __init__(self, gate: Gate) -> None:
        message = (
            "The request expired before it was decided, so the action was not run. "
            "Go on without it, or ask again later."
        )
        super().__init__(gate, None, message)


class WithdrawnError(GateError):
    """The gate stopped applying. `gate["withdrawal"]["reason"]` says why."""

    code = "withdrawn"
    gate: Gate

    def __init__(self, gate: Gate) -> None:
        withdrawal = gate["withdrawal"] or {}
        why = _WITHDRAWALS.get(withdrawal.get("reason", ""))
        because = f" because {why}" if why else ""
        message = (
            f"The request was withdrawn{because}, so the action was not run. Ask again if it is still needed."
        )
        super().__init__(gate, withdrawal.get("note"), message)


class TaskStoppedError(GateError):
    """A person stopped the task. `gate` is None if that was before this request."""

    code = "task_stopped"

    def __init__(self, gate: Gate | None, stop: dict[str, Any] | None) -> None:
        self.stopped_by: str | None = stop["by"]["name"] if stop else None
        message = (
            f"The task was stopped by {self.stopped_by or 'a person'}, so the action was not run. "
            "Stop work until the task is restarted."
        )
        super().__init__(gate, stop["note"] if stop else None, message)


class AlreadyClaimedError(GateError):
    """Another attempt spent the approval. `gate["claim"]["outcome"]` says how that went, if it is known."""

    code = "already_claimed"

    def __init__(self, gate: Gate | None) -> None:
        outcome = gate["claim"]["outcome"] if gate and gate["claim"] else None
        before = (
            f"It {outcome['result']} then."
            if outcome
            else "Its outcome is unknown: check before asking again."
        )
        super().__init__(
            gate, None, f"The approval was already used, so the action was not run again. {before}"
        )


class CallChangedError(GateError):
    """The call is not the one that the gate was opened for."""

    code = "call_changed"

    def __init__(self, gate: Gate | None, changes: Sequence[str] = ()) -> None:
        #: The attached files that changed while the gate waited.
        self.changes = list(changes)
        why = (
            f"The action was not run, because {' and '.join(changes)} changed after it was asked for."
            if changes
            else "The call differs from the one that was first asked for under this call id, so it was not run."
        )
        super().__init__(gate, None, f"{why} Ask again as a new call.")


class NotClaimableError(GateError):
    """The gate was approved, but only records a verdict, as a safety hold that is not `paused` does."""

    code = "not_claimable"
    gate: Gate

    def __init__(self, gate: Gate) -> None:
        message = "The approval only records a verdict and cannot start an action, so the action was not run."
        super().__init__(gate, (gate["decision"] or {}).get("note"), message)


def obstacle_of(gate: Gate) -> GateError | None:
    """Why a settled gate cannot be claimed, or None if it can."""
    status, reason = gate["status"], (gate["withdrawal"] or {}).get("reason")
    if status == "approved":
        return None if gate["claimable"] else NotClaimableError(gate)
    if status == "rejected":
        return RejectedError(gate)
    if status == "expired":
        return ExpiredError(gate)
    if status == "claimed":
        return AlreadyClaimedError(gate)
    if reason == "task_stopped":
        return TaskStoppedError(gate, gate["withdrawal"])
    return CallChangedError(gate) if reason == "call_changed" else WithdrawnError(gate)
