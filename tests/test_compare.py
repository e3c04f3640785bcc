"""`assay compare` of two reports."""

import re

import stored
from stored import CPU, LONG, OTHER, PEER, REFERENCE, SHORT, TIMES, failing, report, scaled, without


class Compare(stored.Case):
    def compare(self, new, *options, old=None, code=0):
        old = self.store("old.json", old or report())
        return self.assay("compare", old, self.store("new.json", new), *options, code=code).stdout

    def narrowed(self, names, **selection):
        made = report({name: TIMES[name] for name in names})
        made["context"]["selection"].update(selection)
        return made

    def test_every_verdict_worst_first(self):
        names = [f"hash32.cuda.size={size}Mi" for size in range(1, 9)]
        same, faster, noisy, missing, slower, slowest, failed, new = names
        old = report({name: 100e3 for name in names if name != new})
        made = report({**dict.fromkeys(names, 100e3), faster: 80e3, slower: 110e3, slowest: 150e3})
        made["benchmarks"][2]["interval"] = [90e3, 120e3]
        out = self.compare(failing(without(made, missing), failed), old=old, code=1)
        self.assertEqual(
            [(verdict, name) for name, verdict in stored.verdicts(out).items()],
            [
                ("failed", failed),
                ("slower", slowest),
                ("slower", slower),
                ("missing", missing),
                ("too noisy", noisy),
                ("faster", faster),
                ("new", new),
                ("same", same),
            ],
        )
        self.assertRegex(
            out, rf"{re.escape(slower)} +100 µs +110 µs +\+10\.0% +\+9\.6% to \+10\.4%"
        )

    def test_a_change_must_pass_both_floors(self):
        for name, factor, code in [
            (LONG, 1.02, 0),
            (LONG, 1.03, 3),
            (SHORT, 1.22, 0),
            (SHORT, 1.28, 3),
        ]:
            with self.subTest(name=name, factor=factor):
                self.compare(scaled({name: factor}), code=code)

    def test_threshold(self):
        self.compare(scaled({LONG: 1.08}), "--threshold", "10%")
        self.compare(scaled({LONG: 1.08}), "--threshold", "9us")
        self.compare(scaled({LONG: 1.02}), "--threshold", "1.5", code=3)
        self.compare(scaled({SHORT: 1.1}), "--threshold", "5%,200ns", code=3)
        for bad in ["", "0", "-5%", "nan", "5%%", "5%,", "2 weeks", "1e999"]:
            self.refused(
                "compare", "old.json", "new.json", "--threshold", bad, saying="--threshold"
            )

    def test_only_our_variants_on_the_device_under_test_gate(self):
        out = self.compare(scaled({PEER: 3, REFERENCE: 3, CPU: 3}))
        self.assertEqual(out.count("does not gate"), 3)
        self.assertEqual(stored.verdicts(out)[PEER], "slower")
        self.compare(without(report(), PEER))
        out = self.compare(without(scaled({PEER: 3}), LONG), code=3)
        self.assertEqual(list(stored.verdicts(out))[:2], [LONG, PEER])
        old = report(gpu=None)
        self.compare(scaled({REFERENCE: 3, CPU: 1.2}, gpu=None), old=old)
        self.compare(scaled({CPU: 2}, gpu=None), old=old, code=3)

    def test_a_scattered_cpu_case_gets_more_room_but_may_not_double(self):
        old = report(gpu=None)
        self.compare(scaled({CPU: 1.6}, gpu=None), old=old, code=3)
        old["benchmarks"][0]["samples"] = [TIMES[CPU] * (0.6 + i / 15) for i in range(16)]
        self.compare(scaled({CPU: 1.6}, gpu=None), old=old)
        self.compare(scaled({CPU: 1.6}, gpu=None), "--threshold", "50%", old=old, code=3)
        self.compare(scaled({CPU: 2}, gpu=None), old=old, code=3)

    def test_a_selected_case_may_not_vanish(self):
        self.compare(without(report(), LONG), code=3)
        skipping = without(report(), LONG)
        skipping["skipped"] = [{"name": LONG, "reason": "does not fit"}]
        self.assertIn("skipped: does not fit", self.compare(skipping, code=3))
        suite_gone = self.narrowed(set(TIMES) - {OTHER})
        self.assertEqual(stored.verdicts(self.compare(suite_gone, code=3))[OTHER], "missing")

    def test_a_case_that_was_not_selected_is_not_missing(self):
        self.compare(self.narrowed([OTHER], filters=["murmur*"]))
        self.compare(self.narrowed([LONG], filters=[LONG]))
        self.compare(self.narrowed([LONG, SHORT, OTHER], variants=["cuda"]))
        self.compare(self.narrowed([SHORT], filters=["hash32"], quick=True))

    def test_a_check_only_case_is_missing_only_where_named(self):
        old = report({CPU: 2e7, "hash32.cpu-avx2.size=256Mi": 2e7}, gpu=None)
        for selection, code in [
            ({}, 0),
            ({"variants": ["cpu*"]}, 0),
            ({"variants": ["cpu", "cpu-avx2"]}, 3),
            ({"filters": ["hash32.cpu", "hash32.cpu-avx2"]}, 3),
        ]:
            new = report({CPU: 2e7}, gpu=None)
            new["context"]["selection"].update(selection)
            self.compare(new, old=old, code=code)

    def test_a_lost_workload_is_missing_where_the_selection_used_to_cover_it(self):
        small, large = (f"murmur32.cuda.size={size}" for size in ("64Ki", "16Mi"))

        def run(names, **selection):
            made = report(dict.fromkeys(names, 1e5))
            made["context"]["selection"].update(selection)
            return made

        swept = [f"{small}.len=4", f"{large}.len=4"]
        for before, names, after, missing in [
            ({}, [small, large], {}, swept),
            ({}, [small], {"quick": True}, swept[:1]),
            ({}, [large], {"params": ["size=0x1000000"]}, swept[1:]),
            ({"params": ["size=64Ki,16Mi"]}, [large], {"params": ["size=16Mi"]}, swept[1:]),
            ({"params": ["size=64Ki,16Mi"]}, [small, large], {}, []),
            ({"params": ["len=4,32"]}, [small, large], {"params": ["len=32"]}, []),
            ({"params": ["len=4,32"]}, [small, large], {}, []),
            ({}, [small, large], {"params": ["seed=0"]}, []),
            ({"filters": [small, large, *swept]}, [small, large], {}, []),
        ]:
            with self.subTest(before=before, after=after):
                old = run([small, large, *swept], **before)
                out = self.compare(run(names, **after), old=old, code=3 if missing else 0)
                found = [name for name, word in stored.verdicts(out).items() if word == "missing"]
                self.assertCountEqual(found, missing)

    def test_a_changed_input_file_does_not_pass(self):
        def run(path, digest):
            return report({f"{LONG}.input={digest}": 1e5}, input={"path": path, "digest": digest})

        old = run("keys", "aa")
        self.compare(run("moved/keys", "aa"), old=old)
        self.assertIn("input: keys aa -> keys bb", self.compare(run("keys", "bb"), old=old, code=3))
        self.assertIn("nothing was compared", self.compare(run("other", "bb"), old=old, code=2))

    def test_the_reference_alone_is_no_comparison(self):
        new = report({REFERENCE: 1e8, "hash32.cuda-new.size=256Mi": 1e9})
        new["context"]["selection"]["variants"] = ["cuda-new"]
        self.assertIn("nothing was compared", self.compare(new, code=2))
        self.assertIn(
            "nothing was compared", self.compare(self.narrowed([], filters=["x"]), code=2)
        )

    def test_cases_that_do_not_gate_are_no_comparison(self):
        for name, variant in (PEER, "cuda-thrust"), (CPU, "cpu"):
            out = self.compare(self.narrowed([name, REFERENCE], variants=[variant]), code=2)
            self.assertIn("undecided: nothing was compared but peers", out)
        self.compare(self.narrowed([PEER, OTHER], filters=["*.cuda-thrust", "murmur32"]))

    def test_a_shard_may_leave_the_cases_that_gate_to_others(self):
        for names, filters, code in [
            ([PEER], [PEER], 2),
            ([], [PEER], 0),
            ([PEER], [PEER, OTHER], 0),
        ]:
            shard = self.narrowed(names, filters=filters)
            shard["context"]["shard"] = {"index": 0, "count": 1000}
            self.compare(shard, code=code)

    def test_other_work_under_the_same_name(self):
        def run(**fields):
            made = report()
            made["benchmarks"][0].update(fields)
            return made

        old = run(input_checksum="11")
        out = self.compare(run(checksum="ff"), old=old, code=3)
        self.assertRegex(out, rf"changed +{LONG} .*output was 0123456789abcdef, and is ff")
        out = self.compare(run(input_checksum="22", tolerant=True), old=old, code=3)
        self.assertIn("input was 11, and is 22", out)
        self.assertIn("under a tolerance: 1 moved", self.compare(run(checksum="ff", tolerant=True)))
        self.compare(run(input_checksum="22"))
        self.compare(run(checksum=None), old=old)

    def test_a_share_of_slow_calls_shows_where_the_median_holds(self):
        for slow, factor, code in (6, 20, 3), (6, 1.2, 3), (2, 3, 3), (1, 1000, 0), (6, 1.02, 0):
            new = report()
            samples = new["benchmarks"][0]["samples"]
            samples[-slow:] = [factor * sample for sample in samples[-slow:]]
            self.assertEqual("many of its calls" in self.compare(new, code=code), code == 3)
            self.compare(new, old=new)

    def test_time_on_the_host_counts_once_it_holds_the_gpu_up(self):
        old, new = report(), report()
        old["benchmarks"][0]["host_time"] = 4e3
        for time, code in (60e3, 0), (20e6, 3):
            new["benchmarks"][0]["host_time"] = time
            self.compare(new, old=old, code=code)
        self.compare(new)

    def with_kernel_time(self, time, width=20, clock=1980, **more):
        made = report()
        row = next(row for row in made["benchmarks"] if row["name"] == SHORT)
        interval = [time - width / 2, time + width / 2]
        row.update(kernel_time=time, kernel_interval=interval, sm_clock=clock, **more)
        return made

    def test_kernel_times_show_a_change_that_is_under_the_floor_of_events(self):
        for before, after, verdict, code in [
            (3600, 3780, "slower", 3),
            (3600, 3690, "same", 0),
            (3600, 3420, "faster", 0),
            (1430, 1480, "same", 0),
            (1430, 1500, "slower", 3),
        ]:
            with self.subTest(before=before, after=after):
                old = self.with_kernel_time(before)
                out = self.compare(self.with_kernel_time(after), old=old, code=code)
                self.assertEqual(stored.verdicts(out)[SHORT], verdict)
                self.assertEqual("these are kernel times" in out, verdict != "same")

    def test_kernel_times_count_only_where_both_sides_have_steady_ones(self):
        old = self.with_kernel_time(3000)
        for new, earlier in [
            (report(), old),
            (old, report()),
            (self.with_kernel_time(3300, width=400), old),
            (self.with_kernel_time(2700, width=400), old),
            (self.with_kernel_time(2400, recording_cost=600), old),
            (old, self.with_kernel_time(2400, recording_cost=600)),
        ]:
            self.assertEqual(stored.verdicts(self.compare(new, old=earlier))[SHORT], "same")
        self.compare(self.with_kernel_time(3300), "--threshold", "20%", old=old)
        out = self.compare(self.with_kernel_time(3150, clock=1900), old=old, code=2)
        self.assertEqual(stored.verdicts(out)[SHORT], "too noisy")

    def test_a_loss_that_nothing_explains_does_not_pass_as_noise(self):
        new = scaled({LONG: 10})
        new["benchmarks"][0].update(interval=[90e3, 2e6], samples=[90e3, 1e6, 2e6])
        self.assertEqual(stored.verdicts(self.compare(new, code=2))[LONG], "too noisy")

    def test_one_sample_is_neither_slower_nor_faster(self):
        def once(factor):
            made = scaled({REFERENCE: factor})
            row = made["benchmarks"][-1]
            interval = 2 * [row["real_time"]] if factor > 1 else None
            row.update(iterations=1, interval=interval, samples=[row["real_time"]])
            return made

        for old, new in (report(), once(3)), (report(), once(0.2)), (once(3), report()):
            self.assertEqual(stored.verdicts(self.compare(new, old=old))[REFERENCE], "too noisy")
        self.assertEqual(stored.verdicts(self.compare(once(1)))[REFERENCE], "same")

    def test_one_step_of_the_timer_is_no_regression(self):
        for ticks, step, code in (1, 32, 3), (1, 1024, 0), (2, 1024, 3):
            new = report({**TIMES, SHORT: TIMES[SHORT] + ticks * 1024})
            new["context"]["devices"][0]["timer_step"] = step
            self.compare(new, code=code)
            self.compare(new, "--threshold", "1%,100ns", code=code)

    def test_what_never_passes(self):
        self.assertIn("cut short", self.compare({**report(), "complete": False}, code=2))
        self.assertIn("most cases are too noisy", self.compare(report(width=0.2), code=2))
        for field, saying in [("sm_clock", "clock moved"), ("ceiling_time", "ceiling moved")]:
            for factor in [0.9, 1.1]:
                new = report()
                for row in new["benchmarks"]:
                    row[field] = row.get(field, 0) * factor
                self.assertIn(saying, self.compare(new, code=2))

    def test_a_dip_of_the_clock_excuses_only_as_much_as_it_explains(self):
        for factor, code, verdict in [(1.02, 0, "same"), (1.1, 2, "too noisy"), (1.3, 3, "slower")]:
            new = scaled({LONG: factor})
            new["benchmarks"][0]["sm_clock"] /= 1.1
            self.assertEqual(stored.verdicts(self.compare(new, code=code))[LONG], verdict)

    def test_an_excused_loss_does_not_pass(self):
        def waiting(name, factor, **fields):
            made = scaled({name: factor})
            row = made["benchmarks"][list(TIMES).index(name)]
            row.update(wait_time=row["real_time"] / 2, **fields)
            return made

        some_calls = waiting(LONG, 1, samples=10 * [100e3] + 6 * [150e3])
        lower_ceiling = scaled({LONG: 1.1})
        lower_ceiling["benchmarks"][0]["ceiling_time"] *= 1.15
        for new in waiting(LONG, 2), some_calls, lower_ceiling:
            self.assertIn("undecided: a case reads slower", self.compare(new, code=2))
        self.compare(waiting(LONG, 1.02))
        self.compare(waiting(PEER, 2))
        self.compare(without(waiting(LONG, 2), OTHER), code=3)

    def test_waiting_for_a_core_excuses_only_as_much_as_it_explains(self):
        for share, code, verdict in [(0.6, 2, "too noisy"), (0.1, 3, "slower")]:
            new = scaled({LONG: 2})
            new["benchmarks"][0]["wait_time"] = share * new["benchmarks"][0]["real_time"]
            self.assertEqual(stored.verdicts(self.compare(new, code=code))[LONG], verdict)

    def test_names_what_differs(self):
        out = self.compare(
            report(
                plugins=[{"path": "a.so", "digest": "1f"}],
                libraries=[{"path": "libb.so"}],
                card="GPU-9",
                driver="13.1",
                toolkit="13.2",
                flags={"nvcc": "-G", "cc": "-O2"},
            )
        )
        for line in [
            "plug-ins: none -> a.so 1f",
            "GPU-0 -> GPU-9",
            "driver: 13.0 -> 13.1",
            "toolkit: none -> 13.2",
            "flags: cc=-O2, nvcc=-O3 -> cc=-O2, nvcc=-G",
        ]:
            self.assertIn(line, out)
        self.assertNotIn("libb.so", out)

    def test_other_hardware_is_compared_only_on_request(self):
        other = report(gpu="NVIDIA H200")
        for row in other["benchmarks"]:
            row["ceiling_time"] = row.get("ceiling_time", 0) * 0.7
        self.assertIn("card: NVIDIA H100 -> NVIDIA H200", self.compare(other, "--any-hardware"))
        self.refused("compare", "old.json", "new.json", saying="NVIDIA H200")
        self.refused(
            "compare",
            "old.json",
            self.store("cpu.json", report(gpu=None)),
            saying="different hardware",
        )

    def test_profiled_times_are_not_compared(self):
        files = self.store("a.json", report()), self.store("b.json", report(profiled=True))
        self.refused("compare", *files, saying="profiler")
        self.refused("compare", *reversed(files), saying="profiler")

    def test_writes_only_when_asked_to_record(self):
        self.compare(scaled({LONG: 2}), code=3)
        self.assertNotIn("gate", self.load("new.json"))
        self.compare(scaled({LONG: 2}), "--record", code=3)
        gate = self.load("new.json")["gate"]
        self.assertEqual(
            (gate["verdict"], [case["name"] for case in gate["cases"]]), ("regression", [LONG])
        )

    def test_usage(self):
        self.refused("compare", "a.json", saying="OLD")
        self.refused("compare", "a.json", "b.json", "c.json", saying="OLD")
        self.refused(
            "compare", "nowhere", self.store("new.json", report()), saying="'nowhere': No such file"
        )
