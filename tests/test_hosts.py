"""Other people's machines, and the places that -o may name."""

import errno
import fcntl
import json
import os

import stored
from support import environment, output_to, plugin

RUN = ("hash32.cpu.size=1Ki", "--device", "none")


def foreign(**more):
    return environment(LD_PRELOAD=plugin("foreign"), **more)


class Locks(stored.Case):
    def test_everything_is_written_where_there_are_no_locks(self):
        for number in errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, 524:
            env = foreign(FLOCK_ERRNO=number, FCNTL_ERRNO=number)
            self.report(*RUN, env=env)
            self.assay("accept", "report.json", env=env)
            self.assay("report", "report.json", "-o", "page.html", env=env)
            self.assertTrue(self.load("report.json")["gate"]["accepted"])
            (self.folder / "report.json").unlink()
            self.assertEqual([path.name for path in self.folder.iterdir()], ["page.html"])

    def test_any_other_failure_of_a_lock_is_an_error(self):
        env = foreign(FLOCK_ERRNO=errno.EIO)
        self.refused("run", *RUN, "-o", "r.json", env=env, saying="Input/output error")

    def test_a_record_lock_keeps_a_second_run_off(self):
        env = foreign(FLOCK_ERRNO=errno.ENOSYS)
        with open(self.folder / "r.json.journal", "w") as journal:
            fcntl.lockf(journal, fcntl.LOCK_EX)
            self.refused("run", *RUN, "-o", "r.json", env=env, saying="another run is writing")
        self.assay("run", *RUN, "-o", "r.json", env=env)


class Machines(stored.Case):
    def context(self, files):
        for name, text in files.items():
            path = self.folder / "root" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return self.report(*RUN, env=foreign(FOREIGN_ROOT=self.folder / "root"))["context"]

    def usual_cores(self):
        cores = self.report(*RUN)["context"]["num_cpus"]
        if cores < 2:
            self.skipTest("needs two cores")
        return cores

    def test_openmp_binding_leaves_assay_its_cores(self):
        cores = self.usual_cores()
        first = min(os.sched_getaffinity(0))
        for setting in [
            {"OMP_PROC_BIND": "true"},
            {"OMP_PLACES": "threads"},
            {"GOMP_CPU_AFFINITY": first},
        ]:
            report = self.report("hash32.cpu-threads.size=1Ki", env=environment(**setting))
            self.assertEqual(report["context"]["num_cpus"], cores)
            self.assertEqual(report["benchmarks"][1]["threads"], cores)
        pinned = self.report(*RUN, preexec_fn=lambda: os.sched_setaffinity(0, {first}))
        self.assertEqual(pinned["context"]["num_cpus"], 1)

    def test_the_quota_is_that_of_the_cpu_controller(self):
        cores = self.usual_cores()
        quota = {
            "sys/fs/cgroup/cpu/tight/cpu.cfs_quota_us": "100000\n",
            "sys/fs/cgroup/cpu/tight/cpu.cfs_period_us": "100000\n",
            "sys/fs/cgroup/tight/cpu.max": "100000 100000\n",
        }
        for groups, wanted in [
            ("3:cpuset:/wide\n2:cpu,cpuacct:/tight\n", 1),
            ("3:cpuset:/wide\n2:cpuacct,cpu:/tight/job\n", 1),
            ("3:cpuset:/tight\n2:cpuacct:/tight\n1:cpu:/wide\n", cores),
            ("3:cpuset:/wide\n0::/tight\n", 1),
        ]:
            context = self.context({**quota, "proc/self/cgroup": groups})
            self.assertEqual(context["num_cpus"], wanted, groups)

    def test_processors_with_no_model_name_are_told_apart(self):
        arm = "processor\t: 0\nBogoMIPS\t: {}\nCPU implementer\t: 0x41\nCPU part\t: {}\n"
        models = [
            self.context({"proc/cpuinfo": text})["processor"]
            for text in [
                arm.format(50, "0xd0c"),
                arm.format(2000, "0xd0c"),
                arm.format(50, "0xd4f"),
                "processor\t: 0\ncpu\t\t: POWER9\n",
                "cpu family\t: 25\nmodel name\t: AMD EPYC\n",
            ]
        ]
        self.assertEqual(models[0], models[1])
        self.assertNotEqual(models[0], models[2])
        self.assertEqual(models[3:], ["POWER9", "AMD EPYC"])


class Outputs(stored.Case):
    def setUp(self):
        super().setUp()
        self.store("a.json", stored.report(shard={"index": 0, "count": 1}))
        self.log = self.folder / "log"
        self.log.write_text("precious\n")

    def test_a_stream_is_written_to_and_not_replaced(self):
        table = self.assay("report", "a.json").stdout
        self.assertEqual(self.assay("report", "a.json", "-o", "/dev/stdout").stdout, table)
        (self.folder / "link").symlink_to("/dev/stdout")
        with self.log.open("a") as log:
            for name in "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link", "log":
                self.assay("report", "a.json", "-o", name, **output_to(log))
            fd = log.fileno()
            self.assay("report", "a.json", "-o", f"/dev/fd/{fd}", pass_fds=[fd])
            self.assay("report", "a.json", "-o", "/dev/stderr", capture_output=False, stderr=log)
        self.assertEqual(self.log.read_text(), "precious\n" + 7 * table)

    def test_merge_writes_nothing_but_the_report_to_a_stream(self):
        merged = json.loads(self.assay("merge", "a.json", "-o", "/dev/stdout").stdout)
        self.assertEqual(len(merged["benchmarks"]), len(stored.TIMES))

    def test_run_refuses_a_stream(self):
        with self.log.open("a") as log:
            self.refused(
                "run", *RUN, "-o", "/dev/stdout", saying="open as an output", **output_to(log)
            )
        self.assertEqual(self.log.read_text(), "precious\n")

    def test_missing_folders_are_made(self):
        self.assay("run", *RUN, "-o", "a/b/r.json")
        self.assay("merge", "a.json", "-o", "c/d/r.json")
        self.assay("report", "a/b/r.json", "c/d/r.json", "-o", "e/f/page.html")
        self.assertTrue((self.folder / "e/f/page.html").exists())

    def test_a_refused_command_makes_no_folder(self):
        self.refused("report", "none.json", "-o", "new/page.html", saying="none.json")
        self.refused("run", *RUN, "--baseline", "new", "-o", "new/1.json", saying="baseline 'new'")
        self.assertFalse((self.folder / "new").exists())
