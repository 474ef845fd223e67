from datetime import date
from decimal import Decimal

from stack import StackTest

from holdpoint import AlreadyClaimedError, RejectedError


class Offers(StackTest):
    def offering(self, suggest):
        return lambda gate: self.decide(gate, "reject", suggest=suggest)

    def test_a_function_that_is_told_to_runs_with_the_offered_values_once(self):
        @self.holdpoint.guard(take_offer=True, call_id="once", on_pending=self.offering({"amount": 12.5}))
        def refund(amount, on, password):
            return amount, on, password

        given = (Decimal("900.10"), date(2030, 1, 2), "correct-horse-battery-9")
        result = refund(*given)
        self.assertEqual(result, (Decimal("12.5"), *given[1:]))
        self.assertIsInstance(result[0], Decimal)
        self.assertRaises(AlreadyClaimedError, refund, *given)
        self.assertEqual([gate["status"] for gate in self.gates()], ["claimed", "rejected"])

    def test_an_offer_that_does_not_fit_the_function_is_a_rejection(self):
        for take, suggest in [
            (True, {"amount": "500"}),
            (True, {"amount": True}),
            (True, {"on": "2031-01-01"}),
            (lambda args, gate: True, {"amount": None}),
            (lambda args, gate: args["amount"] < 100, {"amount": 500}),
        ]:

            @self.holdpoint.guard(take_offer=take, on_pending=self.offering(suggest))
            def refund(amount=1, on=date(2030, 1, 2)):
                self.fail("It ran.")

            with self.subTest(suggest), self.assertRaises(RejectedError) as caught:
                refund(900)
            self.assertEqual(caught.exception.suggest, suggest)

    def test_otherwise_the_model_is_told_and_its_next_call_has_the_approval(self):
        @self.holdpoint.guard(task="ticket", on_pending=self.offering({"amount": 500}))
        def refund(amount):
            return amount

        with self.assertRaisesRegex(RejectedError, 'merge patch: {"amount":500}'):
            refund(900)
        self.assertEqual(refund(500), 500)
        self.assertEqual(self.gates()[0]["decision"]["offer"], self.gates()[1]["id"])
