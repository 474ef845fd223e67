"""Gates a function. With Holdpoint running, and HOLDPOINT_TOKEN set to an agent's token:

python3 -m venv /tmp/venv && /tmp/venv/bin/pip install --no-index ./clients/python
/tmp/venv/bin/python examples/python/refund.py
"""

import sys
from decimal import Decimal

from holdpoint import Gate, GateError, Holdpoint

holdpoint = Holdpoint()


def announce(gate: Gate) -> None:
    print(f"Waiting. Decide with: holdpoint approve {gate['id']}", flush=True)


@holdpoint.guard(intent="The parcel was lost", lease_seconds=30, on_pending=announce)
def refund(order: int, amount: Decimal, currency: str = "EUR") -> str:
    return f"Refunded {amount} {currency} for order {order}"


try:
    print(refund(7, Decimal("19.90")))
except GateError as error:
    # In an agent, hand this text to the model as the tool's result.
    print(error)
    sys.exit(77)
