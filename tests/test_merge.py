"""`assay merge`."""

import stored
from stored import CPU, LONG, OTHER, REFERENCE, SHORT, TIMES, failing, report, without

PARTS = [[LONG, CPU, REFERENCE], [SHORT], [OTHER]]


def shard(index, names=None, count=3, **context):
    times = {name: TIMES[name] for name in (PARTS[index] if names is None else names)}
    return report(
        times,
        host=f"node{index}",
        card=f"GPU-{index}",
        shard={"index": index, "count": count},
        **context,
    )


class Merge(stored.Case):
    def files(self, shards):
        return [self.store(f"{i}.json", made) for i, made in enumerate(shards)]

    def merged(self, *shards):
        self.assay("merge", *self.files(shards), "-o", "all.json")
        return self.load("all.json")

    def unmergeable(self, *shards, saying):
        self.refused("merge", *self.files(shards), "-o", "all.json", saying=saying)
        self.assertFalse((self.folder / "all.json").exists())

    def test_keeps_where_each_case_ran(self):
        merged = self.merged(failing(shard(2), OTHER), shard(0), shard(1))
        self.assertEqual(
            [
                (row["name"], row["host"], row["device"])
                for row in merged["benchmarks"] + merged["failures"]
            ],
            [
                (LONG, "node0", "GPU-0"),
                (CPU, "node0", "cpu"),
                (REFERENCE, "node0", "cpu"),
                (SHORT, "node1", "GPU-1"),
                (OTHER, "node2", "GPU-2"),
            ],
        )
        self.assertNotIn("shard", merged["context"])
        self.assertEqual(len(merged["context"]["selection"]["workloads"]), 3)
        self.assertTrue(merged["complete"])

    def test_a_shard_may_be_empty(self):
        self.assertEqual(len(self.merged(shard(0), shard(1, []), shard(2))["benchmarks"]), 4)

    def test_names_a_duplicate(self):
        self.unmergeable(shard(0), shard(1), shard(2, [OTHER, SHORT]), saying=f"{SHORT} is in both")
        self.unmergeable(shard(0), shard(1), shard(1, []), saying="are both shard 1")

    def test_names_a_gap(self):
        self.unmergeable(shard(1), saying="missing shards 0/3, 2/3")
        self.unmergeable(shard(0, count=2**40), saying="and more")
        self.unmergeable(
            shard(0), shard(1), without(shard(2), OTHER), saying="murmur32.size=256Mi.len=8-128"
        )
        self.unmergeable(
            shard(0), shard(1), {**shard(2), "complete": False}, saying="'2.json' was cut short"
        )

    def test_refuses_parts_of_other_runs(self):
        quick = shard(2)
        quick["context"]["selection"]["quick"] = True
        for odd, saying in [
            (quick, "selection"),
            (shard(2, gpu="NVIDIA H200"), "model"),
            (shard(2, commit="fff"), "commit"),
            (shard(2, build="1f"), "build"),
            (shard(2, libraries=[{"path": "libmine.so", "digest": "1f"}]), "plug-in"),
            (shard(2, labels={"commit": "old"}), "labels"),
            (shard(2, job="41"), "job"),
            (shard(2, count=4), "number of shards"),
            (shard(2, input={"digest": "1"}), "input"),
            (shard(2, profiled=True), "profiler"),
            (report(), "not a shard"),
        ]:
            self.unmergeable(shard(0), shard(1), odd, saying=saying)

    def test_does_not_clear_a_shard_of_its_regression(self):
        slow = {**shard(1), "gate": {"verdict": "regression", "history": 1}}
        self.assertEqual(self.merged(shard(0), slow, shard(2))["gate"]["verdict"], "regression")

    def test_nights_merge_into_a_night_with_the_gravest_verdict(self):
        for verdicts, gravest in [
            (["passed", "passed", "passed"], "passed"),
            (["regression", "undecided", "passed"], "undecided"),
            (["passed", "failed", "regression"], "failed"),
        ]:
            shards = [{**shard(i), "gate": {"verdict": word}} for i, word in enumerate(verdicts)]
            self.assertEqual(self.merged(*shards)["gate"]["verdict"], gravest)
        self.assertNotIn("gate", self.merged(shards[0], shard(1), shard(2)))

    def test_does_not_overwrite_a_shard(self):
        self.refused(
            "merge", *self.files(map(shard, range(3))), "-o", "./1.json", saying="overwritten"
        )
        self.refused("merge", "0.json", saying="-o FILE")

    def test_real_shards_make_up_the_whole_run(self):
        selection = ["--device", "none", "hash32", "-p", "size=1Ki,4Ki"]
        self.report(*selection)
        for i in range(3):
            self.assay("run", *selection, "--shard", f"{i}/3", "-o", f"{i}.json")
            out = self.assay("compare", "report.json", f"{i}.json", "--threshold", "1s").stdout
            self.assertNotIn("missing", out)
        self.assay("merge", "0.json", "1.json", "2.json", "-o", "all.json")
        self.assertCountEqual(
            *(
                [row["name"] for row in self.load(name)["benchmarks"]]
                for name in ["all.json", "report.json"]
            )
        )
