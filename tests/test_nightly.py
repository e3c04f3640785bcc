"""`make nightly` and its script, on real runs."""

import os
import subprocess

import stored
import support

CASE = "trial.cpu.size=16Ki"
# The threshold keeps a busy machine from deciding the outcome.
ARGS = [
    "--device",
    "none",
    "--plugin",
    str(support.BUILD / "tests/trial.so"),
    "--threshold",
    "500%",
    CASE,
]


class Nightly(stored.Case):
    def setUp(self):
        super().setUp()
        self.results = self.folder / "my results"

    def execute(self, command, code, rounds=8):
        environment = {**os.environ, "TRIAL_ROUNDS": str(rounds), "MAKEFLAGS": ""}
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=300, check=False
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def night(self, rounds, code=0):
        script = support.SOURCE / "examples/nightly/nightly.sh"
        earlier = set(self.results.glob("*.json"))
        out = self.execute(["sh", script, support.ASSAY, self.results, *ARGS], code, rounds)
        (self.last,) = set(self.results.glob("*.json")) - earlier
        return out

    def make(self, args, code=0):
        # -o: other tests are running the program, so it must not be rebuilt.
        command = [
            "make",
            "-C",
            support.BUILD,
            "-o",
            "assay",
            "nightly",
            f"RESULTS={self.results}",
            f"ARGS={' '.join(args)}",
        ]
        return self.execute(command, code)

    def test_red_until_accepted(self):
        self.assertIn("no history yet", self.night(8))
        self.night(8)
        for _ in range(2):
            self.assertEqual(stored.verdicts(self.night(2000, code=3))[CASE], "slower")
        self.assertIn(">regression: 1 slower", (self.results / "index.html").read_text())
        self.assay("accept", self.last)
        self.night(2000)
        self.assertIn(">passed: ", (self.results / "index.html").read_text())

    def test_every_gpu_adds_to_the_history(self):
        self.need_gpu()
        args = ["--device", "all", "--threshold", "500%", "hash32.cuda.size=64Ki"]
        self.make(args)
        first = len(list(self.results.glob("*-gpu*.json")))
        self.assertNotIn("no history yet", self.make(args))
        self.assertEqual(len(list(self.results.glob("*-gpu*.json"))), 2 * first)

    def test_make_target(self):
        self.assertIn("no history yet", self.make(ARGS))
        self.assertEqual(sorted(path.suffix for path in self.results.iterdir()), [".html", ".json"])

    def test_a_cuda_build_demands_a_gpu(self):
        if "#define HAVE_CUDA" not in (support.BUILD / "config.h").read_text() or support.has_gpu():
            self.skipTest("needs a CUDA build and no GPU")
        self.assertIn("GPU", self.make(["hash32.cpu.size=1Ki"], code=2))
        self.assertEqual(list(self.results.iterdir()), [])
