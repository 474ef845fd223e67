import asyncio
import enum
import json
import pickle
import threading
from datetime import date
from decimal import Decimal

from stack import PATIENCE_SECONDS, StackTest, eventually, in_background

from holdpoint import (
    AlreadyClaimedError,
    ApiError,
    CallChangedError,
    ExpiredError,
    NotClaimableError,
    RejectedError,
    TaskStoppedError,
    WithdrawnError,
)

REFUND = {"kind": "tool", "name": "refund", "args": {"order": 7}}


class Approving(StackTest):
    def test_a_decorated_function_runs_once_approved_with_the_arguments_that_were_shown(self):
        ran, items = [], ["book"]

        @self.holdpoint.guard(intent="Lost parcel", on_pending=self.pending.put)
        def refund(order, items, currency="EUR", **more):
            ran.append((order, items, currency, more))
            return "done"

        result = in_background(lambda: refund(7, items, urgent=True))
        gate = self.next_pending()
        items.append("piano")
        self.assertEqual(ran, [])
        self.decide(gate)

        self.assertEqual(result(), "done")
        self.assertEqual(ran, [(7, ["book"], "EUR", {"urgent": True})])
        shown = {"order": 7, "items": ["book"], "currency": "EUR", "urgent": True}
        self.assertEqual(gate["ask"], {"kind": "tool", "name": "refund", "args": shown})
        self.assertEqual(gate["intent"], "Lost parcel")
        self.assertEqual(self.gate()["claim"]["outcome"]["result"], "succeeded")
        self.assertEqual(self.admin.request("GET", f"/v1/tasks/{gate['task']['id']}")["status"], "ended")

    def test_a_block_gets_the_unmasked_ask_and_the_note_and_may_give_a_summary(self):
        ask = {"kind": "tool", "name": "login", "args": {"password": "correct-horse-battery-9"}}

        with self.holdpoint.guard(ask, on_pending=lambda gate: self.decide(gate, note="Go on")) as approval:
            approval.summary = "Signed in"

        self.assertEqual(approval.args, ask["args"])
        self.assertNotIn("correct-horse", repr(approval))
        self.assertEqual(approval.gate["decision"]["note"], "Go on")
        self.assertEqual(self.gate()["claim"]["outcome"]["summary"], "Signed in")

    def test_a_method_hides_self_and_what_is_excluded_and_keeps_the_types_of_the_rest(self):
        self.set_default("allow")
        Speed = enum.Enum("Speed", {"FAST": "fast"})
        session = object()

        class Shop:
            @self.holdpoint.guard(
                name="ship", exclude=["session"], per_call=lambda args: {"call_id": args["on"]}
            )
            def send(self, session, on, speed, *sizes):
                return session, on, speed, sizes

        day = date(2026, 1, 31)
        self.assertEqual(Shop().send(session, day, Speed.FAST, 1, 2), (session, day, Speed.FAST, (1, 2)))
        self.assertEqual(self.gate()["ask"]["args"], {"on": "2026-01-31", "speed": "fast", "sizes": [1, 2]})
        self.assertEqual(self.gate()["callId"], "2026-01-31")

    def test_no_digit_or_character_is_lost(self):
        self.set_default("allow")
        args = {"id": 2**64 + 1, "rate": Decimal("0.10000000000000000001"), "x": 0.1, "text": "\0\ud800é😀"}

        with self.holdpoint.guard({**REFUND, "args": args}) as approval:
            self.assertEqual(approval.gate["ask"]["args"], args)

    def test_a_failure_is_raised_and_reported_however_long_its_text(self):
        self.set_default("allow")

        with self.assertRaises(ValueError), self.holdpoint.guard(REFUND):
            raise ValueError("😀 " * 9000)

        outcome = self.gate()["claim"]["outcome"]
        self.assertEqual(outcome["result"], "failed")
        self.assertRegex(outcome["summary"], r"^ValueError: (😀 )+… \(cut\)$")

    def test_a_second_call_joins_a_busy_turn(self):
        @self.holdpoint.guard(task="one", on_pending=self.pending.put)
        def step(number):
            return number

        first, first_gate = in_background(lambda: step(1)), self.next_pending()
        second = in_background(lambda: step(2))
        self.decide(self.next_pending())
        self.assertEqual(second(), 2)
        self.decide(first_gate)
        self.assertEqual(first(), 1)

    def test_a_question_comes_back_with_its_answer(self):
        ask = {"kind": "question", "questions": [{"id": "region", "text": "Which region?"}]}

        def answer(gate):
            self.decide(gate, answers={"region": ["East"]})

        for gate in (
            self.holdpoint.ask(ask, on_pending=answer),
            asyncio.run(self.holdpoint.ask_async(ask, on_pending=answer)),
        ):
            self.assertEqual(gate["decision"]["answers"], {"region": ["East"]})


class NotRunning(StackTest):
    def refused(self, kind, ask=REFUND, **options):
        with self.assertRaises(kind) as caught, self.holdpoint.guard(ask, **options):
            self.fail("The action ran.")
        return caught.exception

    def test_a_rejection_carries_the_note_and_survives_pickling(self):
        error = self.refused(
            RejectedError, on_pending=lambda gate: self.decide(gate, "reject", note="Too much")
        )
        copy = pickle.loads(pickle.dumps(error))

        self.assertRegex(str(copy), "rejected by admin.*Too much")
        self.assertEqual((copy.code, copy.note, copy.gate["status"]), ("rejected", "Too much", "rejected"))

    def test_a_denial_names_policy(self):
        self.set_default("deny")
        self.assertIn("rejected by policy", str(self.refused(RejectedError)))

    def test_an_expiry_is_not_a_rejection(self):
        self.assertNotIn("reject", str(self.refused(ExpiredError, timeout={"mode": "expire", "seconds": 1})))

    def test_a_withdrawal_says_why(self):
        error = self.refused(WithdrawnError, on_pending=lambda _: self.set_default("deny"))
        self.assertIn("the policy changed", str(error))

    def test_a_stop_ends_the_wait_and_refuses_the_next_call(self):
        def stop(gate):
            self.admin.request("POST", f"/v1/tasks/{gate['task']['id']}/stop", {"note": "Enough"})

        for _ in range(2):
            error = self.refused(TaskStoppedError, task="a b&c", on_pending=stop)
            self.assertEqual((error.stopped_by, error.note), ("admin", "Enough"))

    def test_a_repeated_call_id_neither_runs_again_nor_runs_another_call(self):
        self.set_default("allow")
        guard = self.holdpoint.guard(REFUND, call_id="once")
        with guard:
            with self.assertRaises(RuntimeError), guard:
                self.fail("The action ran twice.")

        self.assertIn("It succeeded then", str(self.refused(AlreadyClaimedError, call_id="once")))
        self.refused(CallChangedError, {**REFUND, "args": {"order": 8}}, call_id="once")

    def test_an_approval_that_only_records_a_verdict_runs_nothing(self):
        hold = {"reason": "Odd", "enforcement": "stopped"}
        self.refused(NotClaimableError, safety_hold=hold, on_pending=self.decide)

    def test_an_ask_that_is_too_large_is_refused_and_not_retried(self):
        error = self.refused(ApiError, {**REFUND, "args": {"text": "x" * 8_000_000}})
        self.assertEqual(error.code, "too_large")


class FewRequests(StackTest):
    def test_a_call_that_waits_takes_three_and_one_that_is_allowed_two_and_messages_come_with_them(self):
        task, sent = self.holdpoint.request("POST", "/v1/tasks", {"key": "few"}), []
        self.admin.request("POST", f"/v1/tasks/{task['id']}/messages", {"text": "Hello"})
        client = self.behind_proxy(lambda path, _: not sent.append(path.split("?")[0].split("/")[-1]))

        for _ in range(2):
            with client.guard(REFUND, task="few", messages_after="", on_pending=self.decide) as approval:
                self.assertEqual([each["text"] for each in approval.gate["messages"]], ["Hello"])
            self.set_default("allow")

        self.assertEqual(sent, ["gates", "claim", "outcome", "gates", "outcome"])


class LostAnswers(StackTest):
    def test_each_step_is_repeated_with_the_same_claim_key_and_the_action_runs_once(self):
        sent, ran = [], []

        def second_time(path, body):
            sent.append((path, body))
            return sent.count((path, body)) > 1

        with self.behind_proxy(second_time).guard(REFUND, task="lossy", on_pending=self.decide):
            ran.append(True)

        keys = [json.loads(body)["claimKey"] for path, body in sent if b"claimKey" in body]
        self.assertEqual((ran, len(keys), len(set(keys))), ([True], 4, 1))
        self.assertEqual(self.gate()["claim"]["outcome"]["result"], "succeeded")

    def test_an_outcome_that_cannot_be_reported_does_not_replace_the_result(self):
        self.set_default("allow")
        client = self.behind_proxy(lambda path, _: not path.endswith("/outcome"))

        with self.assertLogs("holdpoint", "WARNING"):
            self.assertEqual(client.guard(report_seconds=0)(lambda: "done")(), "done")


class Asynchronous(StackTest):
    def test_more_calls_than_the_loop_has_threads_wait_side_by_side(self):
        @self.holdpoint.guard(on_pending=self.pending.put)
        async def double(number):
            await asyncio.sleep(0)
            return number * 2

        def approve_once_all_wait():
            for gate in reversed([self.next_pending() for _ in range(40)]):
                self.decide(gate)

        async def main():
            return await asyncio.gather(*map(double, range(40)), asyncio.to_thread(approve_once_all_wait))

        self.assertEqual(asyncio.run(main())[:40], list(range(0, 80, 2)))
        self.assertEqual({gate["claim"]["outcome"]["result"] for gate in self.gates()}, {"succeeded"})

    def cancel_when(self, client, is_time):
        async def act():
            async with client.guard(REFUND):
                self.fail("The action ran.")

        async def main():
            task = asyncio.ensure_future(act())
            await asyncio.to_thread(eventually, is_time)
            task.cancel()
            await task

        with self.assertRaises(asyncio.CancelledError):
            asyncio.run(main())

    def cancel_before_the_answer_to(self, ending):
        reached, over = threading.Event(), threading.Event()

        def hold_the_first(path, _):
            if path.endswith(ending) and not reached.is_set():
                reached.set()
                over.wait(PATIENCE_SECONDS)
            return True

        client = self.behind_proxy(hold_the_first)
        self.addCleanup(over.set)
        self.cancel_when(client, reached.is_set)

    def test_a_cancelled_wait_withdraws_its_gate(self):
        self.cancel_when(self.holdpoint, lambda: any(gate["runnerSeenAt"] for gate in self.gates()))
        self.assertEqual(self.gate()["withdrawal"]["reason"], "agent_ended")

    def test_a_gate_whose_id_never_came_back_is_withdrawn_too(self):
        self.cancel_before_the_answer_to("/v1/gates")
        self.assertEqual(self.gate()["status"], "withdrawn")

    def test_a_claim_that_is_cancelled_is_reported_as_not_run(self):
        self.set_default("allow")
        self.cancel_before_the_answer_to("/v1/gates")
        self.assertIn("was not run", self.gate()["claim"]["outcome"]["summary"])
