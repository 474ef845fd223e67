from __future__ import annotations

import os
import re
import sys

_TRACEPARENT = r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"


def trace_headers() -> dict[str, str]:
    """The runner's current span, or else the one that started this process. Baggage is never sent."""
    # A program that has not imported OpenTelemetry has no span.
    current_span = getattr(sys.modules.get("opentelemetry.trace"), "get_current_span", None)
    span = current_span().get_span_context() if current_span else None
    if span is not None and span.is_valid:
        headers = {"traceparent": f"00-{span.trace_id:032x}-{span.span_id:016x}-0{span.trace_flags & 1}"}
        return {**headers, "tracestate": span.trace_state.to_header()} if span.trace_state else headers
    inherited = os.environ.get("TRACEPARENT", "")
    return {"traceparent": inherited} if re.fullmatch(_TRACEPARENT, inherited) else {}
