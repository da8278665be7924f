from support import LOST_REPLY, CommandTest


class ExplainTest(CommandTest):
    def test_bounds_and_a_finding_with_its_place(self):
        report = self.report("explain", self.write("a.yaml", LOST_REPLY))
        self.assertEqual(report["worst"],
                         {"elapsed_ms": 1500, "requests": {"client": 1, "orders": 3}})
        self.assertEqual([(f["kind"], f["file"], f["line"]) for f in report["findings"]],
                         [("no_stable_key", "a.yaml", 5)])

    def test_text_names_the_place_and_the_cause(self):
        text = self.retrysim("explain", self.write("a.yaml", LOST_REPLY)).stdout
        self.assertIn("at most 1.5 s", text)
        self.assertIn("a.yaml:5:", text)
        self.assertIn("client calls orders with no key", " ".join(text.split()))

    def test_strict_fails_only_on_a_finding(self):
        self.retrysim("explain", "-", "--strict", stdin=LOST_REPLY, status=1)
        self.retrysim("explain", "-", "--strict", "--set", "services.orders.dedupe=true",
                      "--set", "services.client.steps.orders.key=per_call", stdin=LOST_REPLY)

    def kinds(self, scenario):
        return [f["kind"] for f in self.report("explain", "-", stdin=scenario)["findings"]]

    def test_only_a_status_that_leaves_doubt_repeats_a_write(self):
        for status, kinds in ((429, []), (502, ["no_stable_key"]),
                              ("UNAVAILABLE", ["no_stable_key"])):
            retrying = LOST_REPLY.replace("attempts: 3", f"attempts: 3, retry_on: [{status}]")
            self.assertEqual(self.kinds(retrying), kinds)

    def test_a_grpc_deadline_is_a_timeout(self):
        retrying = LOST_REPLY.replace("attempts: 3", "attempts: 3, retry_on: [DEADLINE_EXCEEDED]")
        self.assertEqual(self.report("explain", "-", stdin=retrying)["worst"]["elapsed_ms"], 1500)

    def test_a_double_click_repeats_the_entrys_own_commit(self):
        scenario = "double_click: {after: 1s, key: %s}\nservices: {a: {%s steps: [{commit: x}]}}"
        self.assertEqual(self.kinds(scenario % ("false", "")), ["no_stable_key"])
        self.assertEqual(self.kinds(scenario % ("true", "")), ["key_not_remembered"])
        self.assertEqual(self.kinds(scenario % ("true", "dedupe: true,")), [])

    def test_no_limit_is_null(self):
        report = self.report("explain", "-", stdin="services: {a: {steps: [{call: b}]}, b: {}}")
        self.assertIsNone(report["worst"]["elapsed_ms"])

    def test_a_kill_is_not_called_a_missing_limit(self):
        scenario = "services: {job: {kill_after: 30s, steps: [{work: 1m}]}}"
        self.assertIn("killed at 30 s", self.retrysim("explain", "-", stdin=scenario).stdout)

    def test_names_stay_text_in_markdown(self):
        scenario = LOST_REPLY.replace("client:", '"<b>|x":')
        text = self.retrysim("explain", "-", "--format", "markdown", stdin=scenario).stdout
        self.assertNotRegex(text, r"(?<!\\)<b>")
