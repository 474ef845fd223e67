import signal
import subprocess
import sys

from stack import ENVIRONMENT, PATIENCE_SECONDS, ROOT, StackTest, eventually


class Example(StackTest):
    def setUp(self):
        super().setUp()
        self.example = subprocess.Popen(
            [sys.executable, ROOT / "examples/python/refund.py"],
            env={**ENVIRONMENT, "HOLDPOINT_URL": self.server.url, "HOLDPOINT_TOKEN": self.agent["token"]},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # A shell's background job ignores SIGINT, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(self.example.kill)
        eventually(lambda: any(gate["runnerSeenAt"] for gate in self.gates()))

    def ending(self):
        output, _ = self.example.communicate(timeout=PATIENCE_SECONDS)
        return self.example.returncode, output.splitlines()[-1]

    def test_it_waits_through_a_kill_and_restart_of_the_server(self):
        self.server.process.kill()
        self.server.process.wait()
        self.server.start()
        self.assertIsNone(self.example.poll())

        self.decide(self.gate())

        self.assertEqual(self.ending(), (0, "Refunded 19.90 EUR for order 7"))
        self.assertEqual(self.gate()["claim"]["outcome"]["result"], "succeeded")

    def test_it_prints_a_rejection(self):
        self.decide(self.gate(), "reject", note="It arrived")
        status, last_line = self.ending()
        self.assertEqual(status, 77)
        self.assertIn("It arrived", last_line)

    def test_ctrl_c_withdraws_its_gate(self):
        self.example.send_signal(signal.SIGINT)
        self.assertEqual(self.ending()[1], "KeyboardInterrupt")
        self.assertEqual(self.gate()["withdrawal"]["reason"], "agent_ended")
