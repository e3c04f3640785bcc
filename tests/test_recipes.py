"""The recipes for Slurm, GitHub Actions and systemd, as they are written, night after night."""

import configparser
import re
import shlex
import shutil
import subprocess
import textwrap

import stored
import support

EXAMPLES = support.SOURCE / "examples/nightly"
FAST, SLOW = 8, 2000

# Stands for ./assay: a small selection with no GPU, and a threshold far above any noise.
ASSAY = """#!/bin/sh
case $1 in
run) set -- "$@" --device none --plugin {plugin} --threshold 500% trial -p size=4Ki,8Ki,12Ki ;;
compare) set -- "$@" --threshold 500% ;;
esac
exec {assay} "$@"
"""

# Runs an array's tasks in turn, but for the one named in LOST.
SBATCH = """#!/bin/sh
tasks=${2#--array=}
shift 2
export SLURM_ARRAY_JOB_ID=$$
export SLURM_ARRAY_TASK_MIN=${tasks%%[-,]*} SLURM_ARRAY_TASK_MAX=${tasks##*[-,]}
case $tasks in
*,*) tasks=$(echo "$tasks" | tr , ' ') ;;
*) tasks=$(seq "$SLURM_ARRAY_TASK_MIN" "$SLURM_ARRAY_TASK_MAX") ;;
esac
export SLURM_ARRAY_TASK_COUNT=$(echo $tasks | wc -w)
for task in $tasks; do
    [ "$task" = "$LOST" ] || SLURM_ARRAY_TASK_ID=$task sh "$@"
done
"""


class Recipe(stored.Case):
    def setUp(self):
        super().setUp()
        words = {"plugin": support.BUILD / "tests/trial.so", "assay": support.ASSAY}
        self.program("assay", ASSAY.format(**{k: shlex.quote(str(v)) for k, v in words.items()}))
        (self.folder / "examples").symlink_to(EXAMPLES.parent)

    def program(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def shell(self, script, rounds=FAST, code=0, **variables):
        path = f"{self.folder}:{support.environment()['PATH']}"
        done = subprocess.run(
            ["sh", "-c", script],
            cwd=self.folder,
            env=support.environment(PATH=path, TRIAL_ROUNDS=rounds, MAKEFLAGS="", **variables),
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout + done.stderr


class Slurm(Recipe):
    SUBMIT = "sbatch --wait --array={} examples/nightly/shards.sbatch ./assay shards"
    MERGE = "./assay merge shards/shard-*.json -o results/tonight.json"
    COMPARE = "./assay compare --record results results/tonight.json"

    def setUp(self):
        super().setUp()
        self.program("sbatch", SBATCH)

    def assert_nights(self, recipe):
        for number, (rounds, code) in enumerate([(FAST, 0), (SLOW, 3), (SLOW, 3), (FAST, 0)]):
            self.program("date", f"#!/bin/sh\necho night-{number}\n")
            self.shell(recipe, rounds, code)
        self.assertEqual(len(list(self.folder.glob("results/*.json"))), 4)

    def test_the_manuals_recipe(self):
        manual = (support.SOURCE / "docs/nightly.md").read_text()
        self.assert_nights(re.search(r"(?ms)^night=.*?(?=```)", manual)[0])

    def test_one_name_for_every_night(self):
        self.assert_nights(f"{self.SUBMIT.format('0-1')}; {self.MERGE} && {self.COMPARE}")

    def test_a_stale_shard_is_refused_until_its_task_is_repeated(self):
        self.shell(f"{self.SUBMIT.format('0-3')}; {self.MERGE}")
        for lost, repeated in (0, "0"), (2, "2"), (3, "0,3"), (2, "2-3"):
            said = self.shell(f"{self.SUBMIT.format('0-3')}; {self.MERGE}", code=2, LOST=lost)
            self.assertIn("differ in their job", said)
            untouched = self.load("shards/shard-1.json")
            self.shell(f"{self.SUBMIT.format(repeated)}; {self.MERGE}")
            self.assertEqual(self.load("shards/shard-1.json"), untouched)

    def test_fewer_shards_are_a_new_run(self):
        self.shell(f"{self.SUBMIT.format('0-3')}; {self.SUBMIT.format('0-1')}")
        self.assertIn("number of shards", self.shell(self.MERGE, code=2))


class GitHubActions(Recipe):
    def night(self, rounds, code, first_night=""):
        """Runs the workflow's step on this build's own rule for `nightly`."""
        workflow = (EXAMPLES / "github-actions.yml").read_text()
        step = re.search(r"(?s)name: Run\n.*?run: \|\n(.*?)\n      - ", workflow)[1]
        self.program(
            "Makefile",
            "srcdir = .\n"
            + (EXAMPLES.parent / "Makefile.inc")
            .read_text()
            .replace("if HAVE_CUDA", "ifdef HAVE_CUDA"),
        )
        variables = {"RESULTS": "history", "GITHUB_SHA": "abc", "FIRST_NIGHT": first_night}
        return self.shell(textwrap.dedent(step), rounds, code, **variables)

    def test_an_evicted_cache_does_not_pass(self):
        self.assertIn("no history in 'history'", self.night(FAST, 2))
        self.night(FAST, 0, first_night="true")
        self.night(FAST, 0)
        self.assertIn("regression: 3 slower", self.night(SLOW, 2))
        self.assertIn("regression: 3 slower", self.night(SLOW, 2, first_night="true"))
        shutil.rmtree(self.folder / "history")
        for first_night in "", "false":
            self.assertIn("no history in 'history'", self.night(SLOW, 2, first_night))


class Systemd(Recipe):
    def setUp(self):
        super().setUp()
        unit = configparser.ConfigParser()
        unit.read(EXAMPLES / "assay-nightly.service")
        self.service = unit["Service"]

    def test_nights_leave_a_page_that_all_can_read(self):
        shutil.copy(EXAMPLES / "nightly.sh", self.folder / "assay-nightly")
        command = self.service["ExecStart"].replace("/usr/local/bin/", "./")
        command = f"umask {self.service['UMask']}; {command.replace('/var/lib/', 'state-')}"
        for rounds, code in (FAST, 0), (FAST, 0), (SLOW, 3), (SLOW, 3):
            self.shell(command, rounds, code)
        page = self.folder / "state-assay/index.html"
        self.assertIn(">regression: 3 slower", page.read_text())
        self.assertTrue(page.stat().st_mode & 0o004)

    def test_nothing_hides_the_folder_or_forbids_setuid(self):
        harmless = "Type User StateDirectory StateDirectoryMode UMask SupplementaryGroups"
        self.assertEqual(
            set(self.service) - set(harmless.lower().split()), {"execstart", "timeoutstartsec"}
        )
        self.assertEqual(int(self.service["StateDirectoryMode"], 8) & 0o005, 0o005)
