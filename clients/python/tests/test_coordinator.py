import json
import secrets

from stack import StackTest

from holdpoint import ApiError, Coordinator, Holdpoint, RejectedError


class Coordinators(StackTest):
    def setUp(self):
        super().setUp()
        self.name = f"lead-{secrets.token_hex(4)}"
        self.lead = Holdpoint(self.server.url, self.admin.request("POST", "/v1/agents", {"name": self.name})["token"])
        rules = [{"tool": "refund", "ruling": "manual", "coordinator": self.name}]
        policy = {"interactive": {"default": "manual", "rules": rules}}
        self.admin.request("PUT", f"/v1/agents/{self.agent['name']}/policy", policy)
        self.coordinator = Coordinator(self.lead, "a&b c")
        self.delegation = {"fromAgent": self.name, "fromTask": "a&b c"}

    def open(self, args=None, **fields):
        ask = {"kind": "tool", "name": "refund", "args": args or {"amount": 5}}
        request = {"task": {"key": secrets.token_hex(4)}, "callId": "1", "ask": ask, "delegation": self.delegation}
        return self.holdpoint.request("POST", "/v1/gates", {**request, **fields})["id"]

    def test_a_model_decides_only_the_routine_calls_of_its_own_task_that_it_was_shown_whole(self):
        list_waiting_calls, decide_call = self.coordinator.tools()
        routine, costly = self.open(), self.open(impacts=["financial"])
        long = self.open({"why": "word " * 5000})
        elsewhere = self.open(delegation={**self.delegation, "fromTask": "another"})
        self.assertEqual([gate["id"] for gate in self.coordinator.waiting()], [long, routine])
        self.assertEqual([call["gateId"] for call in json.loads(list_waiting_calls())], [routine])
        for gate_id in (costly, long, elsewhere, routine[:8], ""):
            self.assertIn("Nothing was decided", decide_call(gate_id, "approve", "Fine"))
        self.assertIn("Nothing was decided", decide_call(routine, "maybe", "Fine"))
        self.assertIn("Approved", decide_call(routine, "approve", "Fine"))
        self.assertRaises(ApiError, self.coordinator.decide, costly, "approve")

        task = self.lead.request("POST", "/v1/tasks", {"key": "a&b c"})
        statuses = {each["gateId"]: each["status"] for each in self.coordinator.receipts(task["id"])}
        self.assertEqual(statuses, {routine: "approved", costly: "pending", long: "pending"})

    def test_a_worker_is_told_that_the_coordinator_said_no(self):
        def reject(gate):
            self.coordinator.decide(gate["id"], "reject", "Not that order")

        @self.holdpoint.guard(delegation=self.delegation, on_pending=reject)
        def refund(amount):
            self.fail("It ran.")

        with self.assertRaisesRegex(RejectedError, "rejected by the coordinator.*Not that order"):
            refund(5)
