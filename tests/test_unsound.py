"""A suite's own hooks are held to the rules, and none can take assay down.

See plugins/unsound.c.
"""

import shlex
import subprocess

from planted import failures_in
from support import Case, environment, names, plugin

PLUGIN = ("--plugin", plugin("unsound"), "--timeout", 2)
OTHER = "hash32.cpu.size=4"
OUT_OF_RANGE = r"error: buffer {} is out of range: a job has buffers 0 to \d+"
PROVES_NOTHING = "error: the check proves nothing: "

REFERENCE = {
    "changes-input": "wrong: the reference changed an input: x",
    "writes-past": "wrong: the reference wrote 4 bytes past the end of y",
    "writes-before": "wrong: the reference wrote 4 bytes before the start of x",
    "skips-last": r"wrong: y\[\d+\]: .*never written",
    "leaves-rounding": "wrong: the reference left another rounding mode on",
    "crashes": "crash: died of signal 11 .* in the reference",
    "bad-slot": OUT_OF_RANGE.format(-1) + ", in the reference",
    "fill-writes-past": "wrong: the suite's fill hook wrote 4 bytes past the end of x",
}
PLAN = {
    "plan-crashes": "crash: died of signal 11 .* in the suite's plan hook",
    "plan-exits": r"crash: called exit\(0\) in the suite's plan hook",
    "plan-bad-slot": OUT_OF_RANGE.format(1000) + ", in the suite's plan hook",
    "plan-indexes-past": OUT_OF_RANGE.format(r"\d+") + ", in the suite's plan hook",
}
HANGS = {
    "hangs": "timeout: gave no answer in 2 s in the reference",
    "plan-hangs": "timeout: gave no answer in 2 s in the suite's plan hook",
}
WEAK = {
    "loose": PROVES_NOTHING + "zeros would pass for all of y.*",
    "all-nan": PROVES_NOTHING + "the reference's y is all NaN.*",
    "barely-changes": PROVES_NOTHING + "y would pass if it were left as it is.*",
}


class Unsound(Case):
    def assert_replay_fails(self, replay, **options):
        done = subprocess.run(
            shlex.split(replay), cwd=self.folder, capture_output=True, check=False, **options
        )
        self.assertEqual(done.returncode, 1, f"{replay}\n{done.stdout}{done.stderr}")

    def assert_suite_blamed(self, faults, size):
        """Each fault is one failure, of the reference; nothing of it is timed, and all else is."""
        selection = ["scale", OTHER, "-p", f"size={size}", "-p", f"fault=none,{','.join(faults)}"]
        report = self.report(*selection, *PLUGIN, code=1)
        timed = [f"scale.{variant}.size={size}" for variant in ("reference", "a", "b")]
        self.assertCountEqual(
            names(report["benchmarks"]), [*timed, OTHER, "hash32.reference.size=4"]
        )
        self.assertEqual(names(report["failures"]), [f"{timed[0]}.fault={each}" for each in faults])
        self.assertEqual(len(report["skipped"]), 2 * len(faults))
        for row, pattern in zip(report["failures"], faults.values()):
            self.assertRegex(f"{row['kind']}: {row['message']}", f"^{pattern}$")
        return report["failures"]

    def test_the_suite_fails_once_and_no_variant_is_blamed(self):
        for failure in self.assert_suite_blamed({**REFERENCE, **PLAN, **WEAK}, "4Ki"):
            self.assert_replay_fails(failure["replay"])

    def test_so_it_is_where_the_reference_is_called_only_once(self):
        self.assert_suite_blamed(REFERENCE, "17Mi")

    def test_a_hang_obeys_the_timeout(self):
        self.assert_suite_blamed(HANGS, 64)

    def test_check_blames_the_suite_even_where_only_a_variant_is_selected(self):
        for fault, pattern in {**REFERENCE, **PLAN}.items():
            with self.subTest(fault):
                args = ["scale.a", "-p", f"fault={fault}", "-p", "size=64,128"]
                (failure,) = failures_in(self.assay("check", *args, *PLUGIN, code=1).stdout)
                self.assertRegex(failure.name, r"^scale\.reference\.")
                self.assertRegex(failure.message, f"^{pattern}$")

    def test_a_zero_answer_a_small_residual_and_an_empty_case_prove_enough(self):
        self.report("scale", "-p", "size=4Ki", "-p", "fault=all-zero,tiny-residual", *PLUGIN)
        self.report("scale", "-p", "size=0", "-p", "fault=loose,all-nan", *PLUGIN)

    def test_check_complains_of_a_weak_check_only_where_it_is_the_rule(self):
        self.assay("check", "scale.b", "-p", "fault=loose-when-tiny", *PLUGIN[:2])
        for fault in "all-nan", "loose-when-large":
            done = self.assay("check", "scale.b", "-p", f"fault={fault}", *PLUGIN[:2], code=1)
            (failure,) = failures_in(done.stdout)
            self.assertRegex(failure.message, f"^{PROVES_NOTHING}")
            self.assert_replay_fails(failure.replay)

    def test_a_variants_own_hook_costs_only_its_case(self):
        for fault, variants, pattern in [
            ("declines-crashes", "a", "crash: died of signal 11 .* in its declines hook"),
            ("run-bad-slot", "ab", OUT_OF_RANGE.format(99)),
        ]:
            report = self.report("scale", "-p", "size=4", "-p", f"fault={fault}", *PLUGIN, code=1)
            failed = [f"scale.{variant}.size=4.fault={fault}" for variant in variants]
            self.assertEqual(names(report["failures"]), failed)
            row = report["failures"][0]
            self.assertRegex(f"{row['kind']}: {row['message']}", f"^{pattern}$")

    def test_what_any_hook_prints_stays_out_of_the_results(self):
        printing = {"env": environment(LOADING="prints")}
        quiet = self.assay("emit", "scale.a.size=8", "--hex", *PLUGIN).stdout
        for fault in "plan-prints", "declines-prints":
            name = f"scale.a.size=8.fault={fault}"
            self.assertEqual(self.assay("emit", name, "--hex", *PLUGIN, **printing).stdout, quiet)
            for command in "list", "run", "check", "profile":
                done = self.assay(command, name, *PLUGIN, **printing)
                self.assertNotIn("chatter", done.stdout)
                self.assertIn("chatter", done.stderr)

    def test_every_command_outlives_a_plan_that_crashes(self):
        for command in "list", "emit", "profile":
            done = self.assay(command, "scale.a.size=4.fault=plan-crashes", *PLUGIN, code=1)
            self.assertIn("in the suite's plan hook", done.stderr)

    def test_a_plugin_that_is_lost_as_it_loads_costs_only_its_cases(self):
        for fault, kind in {"crashes": "crash", "hangs": "timeout"}.items():
            with self.subTest(fault):
                env = environment(LOADING=fault)
                args = ["scale", OTHER, "both.host.size=4", *PLUGIN, "--plugin", plugin("scripted")]
                report = self.report(*args, code=1, env=env)
                self.assertLessEqual({OTHER, "both.host.size=4"}, set(names(report["benchmarks"])))
                (failure,) = report["failures"]
                self.assertEqual((failure["name"], failure["kind"]), (str(PLUGIN[1]), kind))
                self.assertIn("while the plug-in was loaded", failure["message"])

    def test_a_lost_plugin_never_widens_the_selection(self):
        env = environment(LOADING="crashes")
        for args in ["scale"], ["--variant", "a"], ["scale.a.size=4"]:
            report = self.report(*args, *PLUGIN, code=1, env=env)
            self.assertEqual(report["benchmarks"], [])
        self.assert_replay_fails(report["failures"][0]["replay"], env=env)
        self.assertIn("FAILED", self.assay("check", "scale", *PLUGIN, code=1, env=env).stdout)
