import os
import tempfile
from pathlib import Path

from stack import StackTest

from holdpoint import AttachmentError, CallChangedError

MIGRATE = {"kind": "tool", "name": "migrate", "args": {}}


class Attaching(StackTest):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.script = self.folder / "fix.sql"
        self.script.write_text("select 1;")

    def test_a_folder_is_shown_but_for_what_must_not_be_and_runs_unchanged(self):
        (self.folder / ".env").write_text("A=1")
        (self.folder / "large").write_text("a" * 65_537)
        (self.folder / "plan").write_bytes(b"\xff")

        with self.holdpoint.guard(MIGRATE, attach=[self.folder], on_pending=self.decide) as approval:
            shown = [each.get("content") or each["omitted"] for each in approval.gate["ask"]["attachments"]]

        self.assertEqual(shown, ["credential", "select 1;", "too_large", "binary"])

    def test_a_file_that_changes_while_its_gate_waits_does_not_run(self):
        def change_and_approve(gate):
            self.script.write_text("select 2;")
            self.decide(gate)

        with self.assertRaisesRegex(CallChangedError, 'fix.sql" changed'):
            with self.holdpoint.guard(MIGRATE, attach=[self.script], on_pending=change_and_approve):
                self.fail("It ran.")

        self.assertEqual(self.gate()["withdrawal"]["reason"], "call_changed")

    def test_nor_does_one_that_changes_while_the_answer_that_allows_it_is_lost(self):
        self.set_default("allow")

        def lose_the_first(*_):
            return self.script.read_text() == "select 2;" or not self.script.write_text("select 2;")

        with self.assertRaisesRegex(CallChangedError, 'fix.sql" changed'):
            with self.behind_proxy(lose_the_first).guard(MIGRATE, attach=[self.script]):
                self.fail("It ran.")

        self.assertIn("was not run", self.gate()["claim"]["outcome"]["summary"])

    def test_a_pipe_or_a_missing_file_is_refused_before_anything_is_asked(self):
        os.mkfifo(self.folder / "pipe")
        for name in ("pipe", "typo"):
            with self.assertRaisesRegex(AttachmentError, name):
                with self.holdpoint.guard(MIGRATE, attach=[self.folder / name]):
                    self.fail("It ran.")

        self.assertEqual(self.gates(), [])
