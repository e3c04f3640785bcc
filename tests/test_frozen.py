"""What never changes: the first release's plug-in sources, case names, inputs and checksums."""

from support import SOURCE, Case, plugin

PLUGIN = ("--plugin", plugin("frozen"))
LINES = (SOURCE / "tests" / "frozen-cases.txt").read_text().splitlines()
CASES = [line.split() for line in LINES if not line.startswith("#")]


class Frozen(Case):
    def test_every_default_workload_keeps_its_name(self):
        listed = self.assay("list", "--cases", "--variant", "reference", *PLUGIN).stdout.split()
        names = [case[0] for case in CASES]
        self.assertEqual([name for name in listed if name in names], names)

    def test_every_input_and_answer_keeps_its_checksum(self):
        known = dict(case for case in CASES if len(case) == 2)
        rows = self.report(*known, *PLUGIN)["benchmarks"]
        self.assertEqual({row["name"]: row["checksum"] for row in rows}, known)

    def test_the_plugin_means_what_it_meant(self):
        self.assay("check", "frozen.right", *PLUGIN)
        self.assay("check", "frozen.off.size=4", *PLUGIN, code=1)
