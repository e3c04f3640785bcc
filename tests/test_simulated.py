"""What the harness makes of a GPU's times, on the GPU of simulated_gpu.c."""

import stored
from support import BUILD, SOURCE, Case, environment

PLUGIN = ("--plugin", SOURCE / "tests" / "plugins" / "simulated.c")


class Simulated(Case):
    PROGRAM = BUILD / "assay-simulated"

    def row(self, *args):
        return self.report(*args, *PLUGIN)["benchmarks"][-1]


class Rows(Simulated):
    def test_the_kernels_own_time_is_finer_than_the_timer(self):
        row = self.row("copy.one", "-DTIME=4016")
        self.assertAlmostEqual(row["kernel_time"], 4016, delta=10)
        low, high = row["kernel_interval"]
        self.assertTrue(3990 < low < 4016 < high < 4042, row)
        self.assertAlmostEqual(row["real_time"], 4016 + 2600, delta=250)
        self.assertEqual(row["notes"], [])
        self.assertNotIn("recording_cost", row)

    def test_what_recording_adds_is_no_part_of_a_kernels_time(self):
        row = self.row("copy.large-grid")
        self.assertAlmostEqual(row["recording_cost"], 1500, delta=40)
        self.assertAlmostEqual(row["kernel_time"], 3600, delta=40)
        self.assertEqual(row["kernels"][0]["time"], row["kernel_time"])

    def test_a_call_runs_from_its_first_work_to_its_last(self):
        row = self.row("copy.three")
        self.assertAlmostEqual(row["kernel_time"], 500 + 2000 + 4000 + 2 * 1000, delta=20)
        spills, copy = row["kernels"]
        self.assertEqual([spills["name"], copy["name"]], ["spills", "copy"])
        self.assertAlmostEqual(spills["time"], 2000, delta=15)
        self.assertIn("256 bytes a thread in local memory", str(row["notes"]))

    def test_one_that_remembers_is_timed_on_new_inputs_alone(self):
        row = self.row("copy.remembers")
        self.assertGreater(row["real_time"], 8000)
        self.assertNotIn("kernel_time", row)

    def test_the_ceiling_is_the_fastest_move_of_as_many_bytes(self):
        empty = self.row("copy.one.n=1")["ceiling_time"]
        self.assertAlmostEqual(empty, 1000 + 2600, delta=250)
        for cache, time in ("cold", 2000), ("warm", 1000):
            row = self.row(f"copy.one.n=375000.cache={cache}")
            self.assertAlmostEqual(row["ceiling_time"] - empty, time, delta=64)
            self.assertGreater(row["transfer_time"], 0)

    def test_flops_make_a_higher_ceiling(self):
        row = self.row("heavy.one", "-pn=10000", "-DTIME=40000")
        self.assertAlmostEqual(row["peak_flops_per_second"], 50e12, delta=0.5e12)
        self.assertAlmostEqual(row["ceiling_time"], 20000, delta=200)


class SmallDifferences(Simulated):
    def ranks(self, *defines, seed):
        args = "rank", "copy", "--variant", "one", *PLUGIN, *defines, "-o", "r.json"
        self.assay(*args, env=environment(SEED=seed))
        return [row["rank"] for row in self.load("r.json")["benchmarks"] if "rank" in row]

    def test_rank_finds_one_percent_and_ties_equals(self):
        for seed in range(3):
            self.assertEqual(self.ranks("-DTIME=4040,4000", seed=seed), [2, 1])
            self.assertEqual(self.ranks("-DCOPY=1,2,3", seed=seed), [1, 1, 1])

    def test_events_decide_where_recording_slows_only_some(self):
        def winner(*args):
            self.assay("rank", "copy", *PLUGIN, *args, "-o", "r.json")
            (row,) = (row for row in self.load("r.json")["benchmarks"] if row.get("rank") == 1)
            return row["candidate"], row["ranked_by"]

        self.assertEqual(winner("--variant=one,large-grid"), ("large-grid", "real_time"))
        self.assertEqual(
            winner("--variant=large-grid", "-DTIME=4040,4000"),
            ("large-grid -DTIME=4000", "kernel_time"),
        )
        self.assertEqual(
            winner("--variant=one", "-DTIME=700000,600000"), ("one -DTIME=600000", "real_time")
        )

    def test_five_percent_of_a_short_kernel_is_a_regression(self):
        def night(seed, time, code):
            args = "run", "copy.one", *PLUGIN, f"-DTIME={time}", "--baseline", "."
            done = self.assay(*args, "-o", f"{seed}.json", env=environment(SEED=seed), code=code)
            return stored.verdicts(done.stdout)

        for seed in range(10):
            night(seed, 4000, 0)
        self.assertEqual(night(10, 4200, 3), {"copy.one.n=512": "slower"})
