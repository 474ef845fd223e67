"""Make an AI agent wait for a person before it acts."""

from ._client import Holdpoint
from ._coordinator import Coordinator
from ._errors import (
    ApiError,
    AttachmentError,
    ConfigurationError,
    HoldpointError,
    UnexpectedResponseError,
    UnreachableError,
)
from ._gate_errors import (
    AlreadyClaimedError,
    CallChangedError,
    ExpiredError,
    GateError,
    NotClaimableError,
    RejectedError,
    TaskStoppedError,
    WithdrawnError,
)
from ._guard import Approval, Guard
from ._types import Gate, Options, Restart, RestartedTask

__all__ = [
    "AlreadyClaimedError",
    "ApiError",
    "Approval",
    "AttachmentError",
    "CallChangedError",
    "ConfigurationError",
    "Coordinator",
    "ExpiredError",
    "Gate",
    "GateError",
    "Guard",
    "Holdpoint",
    "HoldpointError",
    "NotClaimableError",
    "Options",
    "RejectedError",
    "Restart",
    "RestartedTask",
    "TaskStoppedError",
    "UnexpectedResponseError",
    "UnreachableError",
    "WithdrawnError",
]
