"""The tests install nothing, so a stand-in has the part of OpenTelemetry's API that the client reads."""

import os
import sys
import unittest
from types import SimpleNamespace
from unittest import mock

from stack import serve

from holdpoint import Holdpoint

INHERITED = f"00-{'c' * 32}-{'d' * 16}-01"


def current_span(**fields):
    state = SimpleNamespace(**{"trace_id": 10, "span_id": 11, "trace_state": None, **fields})
    span = SimpleNamespace(get_span_context=lambda: state)
    module = SimpleNamespace(get_current_span=lambda: span)
    return mock.patch.dict(sys.modules, {"opentelemetry.trace": module})


class TraceContext(unittest.TestCase):
    def sent(self, inherited):
        seen = []
        url = serve(self, lambda handler, _: seen.append(handler.headers["traceparent"]) or (200, {}, b"{}"))
        with mock.patch.dict(os.environ, TRACEPARENT=inherited):
            Holdpoint(url, "token").request("GET", "/v1/me")
        return seen[0]

    def test_the_current_span_is_passed_on_with_its_sampling_decision(self):
        for flags in (0, 1):
            with current_span(is_valid=True, trace_flags=flags):
                self.assertEqual(self.sent(INHERITED), f"00-{'0' * 31}a-{'0' * 15}b-0{flags}")

    def test_with_no_span_only_a_well_formed_variable_is_passed_on(self):
        self.assertIsNone(self.sent("not\none"))
        with current_span(is_valid=False):
            self.assertEqual(self.sent(INHERITED), INHERITED)
