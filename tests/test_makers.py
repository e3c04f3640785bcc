"""Larger workloads' inputs and answers, made ahead in other processes."""

import subprocess

from support import BUILD, SOURCE, Scripted, environment, names, plugin

LARGE = "5000001", "3000001"


class Makers(Scripted):
    PROGRAM = BUILD / "assay-simulated"

    def setUp(self):
        super().setUp()
        for name, text in ("proc/self/cgroup", "0::/\n"), ("sys/fs/cgroup/cpu.max", "max 100000\n"):
            (self.folder / name).parent.mkdir(parents=True)
            (self.folder / name).write_text(text)

    def run_made(self, *args, cores=8, code=0, **variables):
        (self.folder / "diary").unlink(missing_ok=True)
        (self.folder / "cores").write_text("." * cores)
        env = environment(LD_PRELOAD=plugin("foreign"), FOREIGN_ROOT=self.folder, **variables)
        made = "--plugin", plugin("made")
        self.done = self.assay("run", *args, *made, "-o", "r.json", env=env, code=code)
        report = self.load("r.json")
        self.assertEqual(report["context"]["num_cpus"], cores)
        return report

    def references(self, where):
        return [(n, draw) for who, n, draw in self.diary("reference") if who == where]

    def test_the_report_is_that_of_a_run_without_them(self):
        def facts(report):
            return [(r["name"], r["checksum"], r["input_checksum"]) for r in report["benchmarks"]]

        alone = self.run_made("made", cores=7)
        self.assertEqual(self.references("maker"), [])
        self.assertEqual(facts(self.run_made("made")), facts(alone))
        self.assertEqual(len(alone["benchmarks"]), 12)

    def test_the_variants_get_both_inputs_from_them(self):
        self.run_made("made", "--variant", "gpu", QUIRK="sleeps")
        made = self.references("maker")
        self.assertEqual(sorted(n for n, _ in made), sorted(2 * LARGE))
        given = {(n, draw) for _, n, draw in self.diary("run") if n in LARGE}
        self.assertEqual(given, set(made))
        self.assertEqual([n for n, draw in self.references("worker") if draw != "0"], ["64", "65"])

    def test_nothing_is_timed_on_the_host_beside_them(self):
        self.run_made("made", "--variant", "cpu", QUIRK="sleeps")
        open_references = 0
        for line in self.diary():
            if line[0] != "end" and line[1] == "worker":
                self.assertEqual(open_references, 0, line)
            open_references += {"reference": 1, "end": -1}.get(line[0], 0)
        self.assertEqual(len(self.references("maker")), 4)

    def test_a_reference_that_lost_time_is_timed_again(self):
        self.run_made("made.gpu.n=5000001", QUIRK="sleeps")
        self.assertEqual(self.references("worker"), [("5000001", "0")])

    def test_a_wrong_answer_to_their_unseen_input_fails(self):
        (failure,) = self.run_made("made.wrong.n=5000001", code=1, QUIRK="sleeps")["failures"]
        (unseen,) = (draw for _, draw in self.references("maker") if draw != "0")
        self.assertIn(f"draw={unseen}", failure["message"])

    def test_a_wrong_answer_on_the_gpu_is_worded_as_without_them(self):
        def message(case, cores, quirk=""):
            return self.run_made(case, code=1, cores=cores, QUIRK=quirk)["failures"][0]["message"]

        case = "made.gpu-wrong.n=5000001"
        self.assertEqual(message(case, 8), message(case, 7))
        case = "made.gpu-wrong-later.n=5000001"
        later = message(case, 8, "sleeps")
        (unseen,) = (draw for _, draw in self.references("maker") if draw != "0")
        self.assertIn(("5000001", unseen), self.references("worker"))
        self.assertEqual(later.split(";")[0], message(f"{case}.draw={unseen}", 7).split(";")[0])

    def test_a_reference_that_varies_is_blamed_as_without_them(self):
        def cause(cores):
            report = self.run_made("made.gpu.n=5000001", QUIRK="varies", code=1, cores=cores)
            (failure,) = report["failures"]
            return failure["name"], failure["message"].split(";")[1:]

        self.assertEqual(cause(8), cause(7))
        self.assertEqual(cause(8)[0], "made.reference.n=5000001")

    def test_what_the_host_must_read_reaches_it(self):
        report = self.run_made("made.gpu.n=200001", QUIRK="unordered")
        self.assertEqual((len(report["benchmarks"]), len(self.references("maker"))), (2, 2))
        report = self.run_made("made.gpu.n=5000001", QUIRK="all-nan", code=1)
        self.assertIn("is all NaN", report["failures"][0]["message"])

    def test_a_medium_workload_gets_only_its_unseen_input_from_them(self):
        self.run_made("made", "--variant", "gpu", "-p", "n=100000,5000001,100001", QUIRK="sleeps")
        medium = {made for made in self.references("maker") if made[0] not in LARGE}
        self.assertEqual(sorted(n for n, _ in medium), ["100000", "100001"])
        self.assertLessEqual(medium, {(n, draw) for _, n, draw in self.diary("run") if draw != "0"})
        self.assertEqual({draw for _, draw in self.references("worker")}, {"0"})

    def test_what_a_reference_prints_is_seen(self):
        self.run_made("made.gpu.n=5000001", QUIRK="prints")
        self.assertEqual(self.done.stderr.count("the reference speaks"), 2)

    def test_a_faulty_reference_fails_once_under_its_own_name(self):
        for quirk, kind in ("crashes", "crash"), ("hangs", "timeout"):
            report = self.run_made("made.gpu.n=5000001", "--timeout=1", QUIRK=quirk, code=1)
            self.assertEqual(names(report["failures"]), ["made.reference.n=5000001"])
            self.assertEqual(report["failures"][0]["kind"], kind)

    def test_a_reference_that_needs_the_gpu_is_left_to_the_worker(self):
        driver = self.folder / "driver.so"
        source = SOURCE / "tests" / "plugins" / "foreign.c"
        flags = "-D_GNU_SOURCE", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"
        subprocess.run(["cc", *flags, "-o", driver, source], check=True)
        report = self.run_made("made.gpu.n=5000001", QUIRK="needs-gpu", DRIVER=driver)
        self.assertEqual(len(report["benchmarks"]), 2)
        self.assertEqual(len(self.references("worker")), 2)
