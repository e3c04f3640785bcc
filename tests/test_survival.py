"""Runs that survive: signals, kills, full disks and rivals."""

import fcntl
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

from stored import is_sanitized
from support import ASSAY, Scripted, closed_pipe, environment, names, output_to, plugin


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def has_open(pid, path):
    try:
        return any(link.readlink() == path.resolve() for link in Path(f"/proc/{pid}/fd").iterdir())
    except FileNotFoundError:
        return False


def run_args(count=5):
    numbers = ",".join(map(str, range(1, count + 1)))
    return ["run", "copy.tells", "-p", "size=64", "-p", f"n={numbers}", "-o", "r.json"]


def case_names(count=5):
    variants = "reference", "tells"
    return [f"copy.{each}.size=64.n={n}" for n in range(1, count + 1) for each in variants]


class Survival(Scripted):
    RUN = (*run_args(), *Scripted.PLUGIN)

    def setUp(self):
        super().setUp()
        self.journal = self.folder / "r.json.journal"
        self.output = self.folder / "r.json"
        self.draft = self.folder / "r.json.assay~"

    def start(self, *args):
        process = subprocess.Popen(
            [ASSAY, *map(str, args)],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.002)
        return result

    def start_stalled(self, *args):
        """Returns a run that is held in case n=3, its worker, and the worker's child."""
        (self.folder / "diary").unlink(missing_ok=True)
        self.touch("stall-3")
        process = self.start(*(args or self.RUN))
        return process, *self.wait_for(lambda: self.diary("stalled"))[0]

    def release(self):
        (self.folder / "stall-3").unlink()
        (self.folder / "diary").unlink()

    def kill_midway(self, *args):
        process, *others = self.start_stalled(*args)
        process.kill()
        process.wait()
        self.wait_for(lambda: not any(map(is_alive, others)))
        self.release()

    def called(self):
        return {int(n) for _, n, _, _ in self.diary("call")}

    def assert_finished(self, count=5):
        report = self.load("r.json")
        self.assertTrue(report["complete"])
        self.assertEqual(names(report["benchmarks"]), case_names(count))
        self.assertEqual(list(self.folder.glob("r.json?*")), [])
        return report

    def test_a_signal_leaves_a_valid_report_and_no_process(self):
        # Under nohup the run would inherit, and respect, a wish to ignore hang-ups.
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            with self.subTest(number.name):
                process, *others = self.start_stalled()
                process.send_signal(number)
                self.assertEqual(process.wait(60), -number)
                self.wait_for(lambda others=others: not any(map(is_alive, others)))
                report = self.load("r.json")
                self.assertFalse(report["complete"])
                self.assertEqual(names(report["benchmarks"]), case_names()[:5])
                self.assertEqual(report["failures"], [])

                self.release()
                self.assay(*self.RUN, "--resume")
                self.assertEqual(self.called(), {3, 4, 5})
                self.assert_finished()

    def test_a_first_night_that_is_cut_short_does_not_block_the_second(self):
        process, *_ = self.start_stalled(*self.RUN, "--baseline", ".")
        process.terminate()
        process.wait(60)
        self.release()
        done = self.assay(*self.RUN, "--baseline", ".", "-o", "second.json")
        self.assertIn("no history", done.stdout)

    def test_a_signal_ends_check_and_emit_with_no_process_left(self):
        for command in "check", "emit":
            with self.subTest(command):
                process, *others = self.start_stalled(
                    command, "copy.tells.size=1.n=3", *self.PLUGIN
                )
                process.terminate()
                self.assertEqual(process.wait(60), -signal.SIGTERM)
                self.wait_for(lambda others=others: not any(map(is_alive, others)))

    def test_a_hang_costs_one_case_and_leaves_no_process(self):
        self.touch("stall-3")
        self.assay(*self.RUN, "--timeout", 1, code=1)
        report = self.load("r.json")
        self.assertEqual([row["kind"] for row in report["failures"]], ["timeout"])
        self.assertEqual(len(report["benchmarks"]), 9)
        self.wait_for(lambda: not any(map(is_alive, self.diary("stalled")[0])))

    def finished_rows(self):
        """The rows of `tells` that are safe on disk, by n."""
        if self.output.exists():
            rows = self.load("r.json")["benchmarks"]
        else:
            lines = self.journal.read_text().split("\n")[1:-1] if self.journal.exists() else []
            rows = [json.loads(line)["benchmarks"] for line in lines]
        return {row["params"]["n"]: row["samples"] for row in rows if row["variant"] == "tells"}

    def test_kills_at_random_moments_repeat_and_lose_nothing(self):
        args = [*run_args(150), *self.PLUGIN]
        moments = random.Random(1)
        finished = {}
        for kills in range(40):
            (self.folder / "diary").unlink(missing_ok=True)
            process = self.start(*args, *["--resume"][:kills])
            time.sleep(moments.uniform(0, 0.06))
            process.kill()
            self.assertIn(process.wait(), (0, -signal.SIGKILL))
            self.assertFalse(self.called() & finished.keys())
            before, finished = finished, self.finished_rows()
            self.assertEqual({n: finished.get(n) for n in before}, before)
        self.assay(*args, "--resume")
        self.assert_finished(150)
        self.assertEqual({n: self.finished_rows()[n] for n in finished}, finished)

    def test_a_draft_that_a_kill_left_is_gone_after_the_resume(self):
        self.kill_midway()
        self.draft.write_text("longer than the report " * 10000)
        self.assay(*self.RUN, "--resume")
        self.assert_finished()

    def test_writers_of_one_file_take_turns(self):
        with self.draft.open("w") as rival:
            fcntl.flock(rival, fcntl.LOCK_EX)
            process = self.start(*self.RUN)
            self.wait_for(lambda: has_open(process.pid, self.draft))
            rival.write("the rival's")
            rival.flush()
            self.draft.rename(self.folder / "rival")
        self.assertEqual(process.wait(60), 0)
        self.assert_finished()
        self.assertEqual((self.folder / "rival").read_text(), "the rival's")

    def test_a_journal_cut_anywhere_resumes(self):
        self.kill_midway()
        whole = self.journal.read_bytes()
        context, reference, first, *_ = (len(line) for line in whole.splitlines(keepends=True))
        kept = context + reference + first
        for length in 0, 9, context - 1, context, kept - 1, kept, kept + 9:
            with self.subTest(length):
                for path in self.output, self.folder / "diary":
                    path.unlink(missing_ok=True)
                self.journal.write_bytes(whole[:length])
                self.assay(*self.RUN, "--resume")
                self.assertEqual(self.called(), {2, 3, 4, 5} | ({1} if length < kept else set()))
                self.assert_finished()

    def test_resuming_a_finished_run_repeats_nothing(self):
        self.assay(*self.RUN)
        first = self.assert_finished()
        (self.folder / "diary").unlink()
        self.assertIn("finished earlier", self.assay(*self.RUN, "--resume").stderr)
        self.assertEqual(self.assert_finished()["benchmarks"], first["benchmarks"])
        self.assertEqual(self.called(), set())

    def test_resuming_never_relabels(self):
        self.kill_midway(*self.RUN, "--label", "commit=1")
        for labels in [], ["--label", "commit=2"]:
            self.refused(*self.RUN, "--resume", *labels, saying="another set of labels")
        self.assay(*self.RUN, "--resume", "--label", "commit=1")
        for labels, job in ("commit=2", ""), ("commit=2", "7"), ("commit=2", "8"):
            (self.folder / "diary").unlink()
            self.assay(*self.RUN, "--resume", "--label", labels, env=environment(ASSAY_JOB=job))
            self.assertEqual(self.called(), {1, 2, 3, 4, 5})
        self.assertIn(
            "finished earlier", self.assay(*self.RUN, "--resume", "--label", labels).stderr
        )

    def test_resuming_notices_a_library_that_changed(self):
        def build(name, text, *more):
            command = ["cc", "-shared", "-fPIC", "-o", name, "-x", "c", "-", "-x", "none", *more]
            subprocess.run(command, input=text, text=True, cwd=self.folder, check=True)

        build("libmine.so", "int mine = 1;")
        build("outer.so", "", "-Wl,--no-as-needed", self.folder / "libmine.so", plugin("scripted"))
        args = *run_args(), "--plugin", "outer.so", "--resume"
        self.assay(*args)
        self.assertIn("finished earlier", self.assay(*args).stderr)
        build("libmine.so", "int mine = 2;")
        self.assertNotIn("finished earlier", self.assay(*args).stderr)

    def test_resuming_drops_no_verdict_and_no_acceptance(self):
        night = *self.RUN, "--baseline", "."
        self.kill_midway(*night)
        self.refused(*self.RUN, "--resume", saying="verdict would be lost")
        self.assay(*night, "--resume")
        self.assay("accept", "r.json")
        accepted = self.output.read_bytes()
        for args in night, self.RUN:
            self.assay(*args, "--resume")
            self.assertEqual(self.output.read_bytes(), accepted)
        self.assertEqual(list(self.folder.glob("*.json")), [self.output])

    def test_a_night_that_was_cut_short_is_finished_in_place(self):
        night = *self.RUN, "--baseline", "."
        process, *_ = self.start_stalled(*night)
        process.terminate()
        process.wait(60)
        self.release()
        self.assay(*night, "--resume")
        self.assertEqual(self.assert_finished()["gate"]["verdict"], "passed")
        self.assertEqual(list(self.folder.glob("*.json")), [self.output])

    def test_a_failure_is_kept_across_a_resume(self):
        args = [*self.RUN, "copy.unready.size=1"]
        self.kill_midway(*args)
        self.assay(*args, "--resume", code=1)
        self.assertEqual(names(self.load("r.json")["failures"]), ["copy.unready.size=1"])

    def test_another_runs_journal_is_refused_and_kept(self):
        def refused(saying, *more):
            before = self.journal.read_bytes()
            self.refused(*args, "--resume", *more, saying=saying)
            self.assertEqual(self.journal.read_bytes(), before)

        data, copy = self.folder / "data", self.folder / "copy.so"
        data.write_text("abcd")
        shutil.copy(plugin("scripted"), copy)
        args = [*run_args(), "--input", data, "--plugin", copy]
        self.kill_midway(*args)
        refused("another selection", "-p", "n=6")
        refused("another selection", "--shard", "0/2")

        context, *rows = self.journal.read_text().splitlines(keepends=True)
        for key, saying in {"build": "another build", "host_name": "another machine"}.items():
            other = json.dumps({**json.loads(context), key: "other"})
            self.journal.write_text("".join([other, "\n", *rows]))
            refused(saying)
        self.journal.write_text("".join([context, "{\n", *rows]))
        refused("line 2 of 'r.json.journal' is damaged")

        data.write_text("abce")
        refused("another input")
        copy.write_bytes(copy.read_bytes() + b"\0")
        refused("another build")

    def assert_survives_full_disk(self, room, *more):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        earlier = self.output.read_bytes()
        done = self.assay(*self.RUN, *more, code=2, preexec_fn=limit)
        self.assertRegex(done.stderr, "cannot write 'r.json.*: File too large")
        self.assertEqual(self.output.read_bytes(), earlier)
        self.assertEqual(set(self.folder.glob("r.json?*")) - {self.journal}, set())

    def test_a_disk_that_fills_under_the_journal_spares_the_earlier_report(self):
        self.assay(*self.RUN)
        self.assert_survives_full_disk(0)
        self.assert_survives_full_disk(self.output.stat().st_size * 2 // 3)
        (self.folder / "diary").unlink()
        self.assay(*self.RUN, "--resume")
        self.assert_finished()
        self.assertEqual(self.called() & {1, 5}, {5})

    def test_a_disk_that_fills_under_the_report_loses_nothing(self):
        self.assay(*self.RUN)
        report = self.assert_finished()
        lines = [report["context"], *({"benchmarks": row} for row in report["benchmarks"])]
        self.journal.write_text("".join(json.dumps(line) + "\n" for line in lines))
        self.output.write_text("an earlier report")
        (self.folder / "diary").unlink()
        self.assert_survives_full_disk(1000, "--resume")
        self.assay(*self.RUN, "--resume")
        self.assert_finished()
        self.assertEqual(self.called(), set())

    def test_trouble_with_the_machine_is_undecided_and_left_for_a_resume(self):
        if is_sanitized():
            self.skipTest("a sanitizer needs the address space")

        def limit():
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # no stacks for other threads
            resource.setrlimit(resource.RLIMIT_AS, (120 << 20, 120 << 20))

        night = "run", "copy.tells.size=64Mi", "--device", "none", *self.PLUGIN, "--baseline", "."
        self.assay(*night, "-o", "r.json", code=2, preexec_fn=limit)
        self.assertEqual(self.load("r.json")["gate"]["verdict"], "undecided")
        self.assay(*night, "-o", "r.json", "--resume")
        self.assertEqual(len(self.load("r.json")["benchmarks"]), 2)
        self.assay(*night, "-o", "2.json", code=2, preexec_fn=limit)
        self.assay(*night, "copy.overruns.size=8", "-o", "3.json", code=1, preexec_fn=limit)

    def test_a_closed_pipe_is_an_error_after_the_report_is_safe(self):
        with closed_pipe() as pipe:
            done = self.assay(*self.RUN, code=2, **output_to(pipe))
        self.assertIn("cannot write to standard output", done.stderr)
        self.assert_finished()

    def test_a_second_run_on_one_file_is_refused(self):
        process, *_ = self.start_stalled()
        (self.folder / "here").symlink_to(".")
        for more in [], ["--resume"], ["-o", "here/r.json"]:
            self.refused(*self.RUN, *more, saying="another run is writing")
        self.release()
        self.assertEqual(process.wait(60), 0)
        self.assert_finished()


class Baseline(Scripted):
    """The threshold lies far above any noise, and far below the planted 20 ms."""

    RUN = ("copy.paced.size=64", *Scripted.PLUGIN)

    def compare(self, marker, code):
        self.assay("run", *self.RUN, "-o", "old.json")
        (self.folder / "diary").unlink()
        self.touch(marker)
        report = self.report(
            *self.RUN, "--baseline", "old.json", "--threshold", "5000us", code=code
        )
        return report["gate"]["verdict"], len(self.diary("setup"))

    def test_a_case_that_is_not_suspect_is_measured_once(self):
        self.assertEqual(self.compare("nothing", 0), ("passed", 1))

    def test_an_unlucky_worker_raises_no_alarm(self):
        self.assertEqual(self.compare("slow-once", 0), ("passed", 2))

    def test_a_case_that_is_slow_in_three_workers_is_a_regression(self):
        self.assertEqual(self.compare("slow", 3), ("regression", 3))

    def test_one_name_for_every_night_loses_none(self):
        night = "run", *self.RUN, "-o", "nights/tonight.json"
        against = "--baseline", "nights", "--threshold", "5000us"
        self.assay(*night)
        self.touch("slow")
        for _ in range(2):
            self.assay(*night, *against, code=3)
        self.assay(*night, "--resume", *against, code=3)
        self.assay(*night)
        self.assay(*night)
        verdicts = [
            self.load(path).get("gate", {}).get("verdict") for path in self.folder.glob("nights/*")
        ]
        self.assertCountEqual(verdicts, [None, "regression", "regression", None])

    def test_the_baseline_is_not_written_over(self):
        self.assay("run", *self.RUN, "-o", "old.json")
        args = ["--baseline", "old.json", "-o", "./old.json"]
        self.refused("run", *self.RUN, *args, saying="it is the baseline")
