from stack import StackTest


class Restarts(StackTest):
    def test_a_runner_hears_of_each_restart_with_its_changes(self):
        task = self.holdpoint.request("POST", "/v1/tasks", {"key": "run", "config": {"model": "large"}})
        restarts = self.holdpoint.restarts()
        for changes, model in [({"prompt": "Fix it"}, "large"), ({"config": {"model": "small"}}, "small")]:
            self.admin.request("POST", f"/v1/tasks/{task['id']}/stop", {})
            self.admin.request("POST", f"/v1/tasks/{task['id']}/restart", changes)
            heard = next(restarts)
            self.assertEqual(heard["key"], "run")
            self.assertEqual(heard["restart"]["prompt"], "Fix it")
            self.assertEqual(heard["restart"]["config"], {"model": model})
        self.assertEqual(next(self.holdpoint.restarts(after=0)), heard)
