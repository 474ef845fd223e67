"""What needs no Holdpoint: the package, bad input, and servers that are not ours."""

import gc
import importlib.metadata
import random
import struct
import sys
import unittest
from decimal import Decimal
from pathlib import Path

from stack import serve

import holdpoint
from holdpoint import ConfigurationError, Holdpoint, UnexpectedResponseError, UnreachableError, _json

REFUND = {"kind": "tool", "name": "refund", "args": {"order": 7}}


class Package(unittest.TestCase):
    def test_it_is_installed_typed_and_needs_no_other_package(self):
        folder = Path(holdpoint.__file__).parent
        self.assertTrue(folder.is_relative_to(sys.prefix))
        self.assertTrue((folder / "py.typed").exists())
        self.assertIsNone(importlib.metadata.requires("holdpoint"))


class Strangers(unittest.TestCase):
    def answering(self, answer):
        self.paths = []
        return Holdpoint(serve(self, lambda handler, _: self.paths.append(handler.path) or answer), "token")

    def test_nothing_but_holdpoint_can_let_an_action_run(self):
        for answer in [(307, {"location": "/elsewhere"}, b""), (200, {}, b"<html>"), (200, {}, b"{}")]:
            with self.subTest(answer), self.assertRaises(UnexpectedResponseError):
                with self.answering(answer).guard(REFUND):
                    self.fail("The action ran.")
            self.assertEqual(set(self.paths), {"/v1/gates"})

    def test_an_address_at_which_holdpoint_never_answers_is_given_up_on(self):
        client = self.answering((502, {}, b"Bad gateway"))
        with self.assertLogs("holdpoint"), self.assertRaisesRegex(UnreachableError, "a proxy answered 502"):
            with client.guard(REFUND, connect_seconds=0.3):
                self.fail("The action ran.")

    def test_bad_input_is_refused_before_anything_is_sent(self):
        client = self.answering((500, {}, b""))
        loop = []
        loop.append(loop)
        for value in [float("nan"), Decimal("Infinity"), {1: 2}, {3}, b"bytes", object(), loop]:
            with self.subTest(type(value)), self.assertRaises(TypeError):
                client.guard(lambda value: None)(value)
        for misuse in [
            lambda: client.guard(REFUND, callId="camel"),
            lambda: client.guard({"kind": "plan", "text": "Go"}),
            lambda: client.guard("refund"),
            lambda: client.guard(lambda: (yield)),
            lambda: client.guard(exclude=["typo"])(lambda order: None),
            lambda: client.guard(lambda order, /, **rest: None)(1, order=2),
        ]:
            self.assertRaises(TypeError, misuse)
        self.assertEqual(self.paths, [])

    def test_a_guard_that_is_never_entered_warns(self):
        with self.assertWarnsRegex(RuntimeWarning, "asked nobody"):
            self.answering(None).guard(REFUND)
            gc.collect()

    def test_a_bad_setting_is_named_and_never_quoted(self):
        urls = ["hunter2", "ftp://hunter2", "http://u:hunter2@localhost", "http://localhost:hunter2"]
        for url, token in [*((url, "token") for url in urls), ("http://localhost", "hunter2\nx")]:
            with self.assertRaisesRegex(ConfigurationError, "HOLDPOINT_(URL|TOKEN)") as caught:
                Holdpoint(url, token)
            self.assertNotIn("hunter2", str(caught.exception))


class Json(unittest.TestCase):
    def test_any_value_is_read_back_as_it_was_written(self):
        chance = random.Random(2026)

        def text():
            return "".join(chance.choice('\0\n"\\a é\udc00😀\u2028') for _ in range(chance.randrange(6)))

        def value(depth):
            makers = [
                text,
                lambda: chance.choice([None, True, False]),
                lambda: chance.getrandbits(chance.choice([8, 70, 20_000])) - 128,
                lambda: struct.unpack("d", struct.pack("Q", chance.randrange(0x7FF << 52)))[0],
                lambda: Decimal(f"{chance.getrandbits(90) | 1 << 90}1e{chance.randrange(-400, -1)}"),
                lambda: [value(depth + 1) for _ in range(chance.randrange(4))],
                lambda: {text(): value(depth + 1) for _ in range(chance.randrange(4))},
            ]
            return chance.choice(makers if depth < 4 else makers[:-2])()

        for _ in range(2000):
            sent = value(0)
            self.assertEqual(_json.read(_json.write(_json.snapshot(sent)).encode()), sent)
