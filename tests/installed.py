"""`make installcheck`: builds the examples against the installed tree alone, and runs them.

ASSAY_BUILD is the installed program's folder; the makefile sets the other variables.
"""

import os
import re
import shlex
import shutil
import string
import subprocess
import unittest
from pathlib import Path

from bridge import has_package
from support import ASSAY, SOURCE, Case, has_gpu

EXAMPLES = SOURCE / "examples"
PKG_CONFIG_PATH = Path(os.environ["PKG_CONFIG_PATH"])
COMPLETION = Path(os.environ["ASSAY_COMPLETION"])
MAN_PAGE = Path(os.environ["ASSAY_MAN_PAGE"])
CC = shlex.split(os.environ["ASSAY_CC"])
NVCC = shlex.split(os.environ["ASSAY_NVCC"])
COMMANDS = ["new", "list", "devices", "run", "rank", "check", "emit", "profile"]
COMMANDS += ["compare", "report", "accept", "merge"]
# Of each example that has axes, a -p for a workload that is quick to run.
SMALL = {
    "sigmoid": "n=65537",
    "rmsnorm": "rows,cols=777",
    "gemm": "m,n,k=130",
    "compact": "n=65537",
}

needs_cuda = unittest.skipUnless(NVCC, "built without CUDA")


def flags(package):
    """What pkg-config says; compute nodes often lack it, and there the file is read directly."""
    if shutil.which("pkg-config"):
        command = ["pkg-config", "--cflags", "--libs", package]
        return shlex.split(subprocess.check_output(command, text=True))
    values = {"Libs": ""}
    text = (PKG_CONFIG_PATH / f"{package}.pc").read_text()
    for key, value in re.findall(r"^(\w+)[=:](.*)", text, re.MULTILINE):
        values[key] = string.Template(value).substitute(values)
    return shlex.split(values["Cflags"] + values["Libs"])


class Installed(Case):
    def output(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False, timeout=300
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}\n{done.stderr}")
        return done.stdout


class Plugins(Installed):
    def build(self, example, *change):
        """Copies an example, with one piece of its text replaced, and returns the options."""
        text = (EXAMPLES / example).read_text()
        if change:
            self.assertIn(change[0], text)
            text = text.replace(*change)
        (self.folder / example).write_text(text)
        return "--plugin", example, *(["-lcublas"] if "cublas" in text else [])

    def timed(self, suite, plugin):
        workload = SMALL.get(suite, "size=64Ki")
        rows = self.report(suite, "-p", workload, *plugin)["benchmarks"]
        return {row["variant"] for row in rows}

    def on_gpu(self, suite, *fault, variants=("cuda",)):
        """The fault is in the first of the variants."""
        self.assertIn(fault[0], (EXAMPLES / f"{suite}.cu").read_text())
        self.need_gpu()
        plugin = self.build(f"{suite}.cu")
        self.assay("check", suite, *plugin)
        self.assertEqual(self.timed(suite, plugin), {"reference", *variants})

        faulty = self.build(f"{suite}.cu", *fault)
        self.assay("check", suite, "--variant", variants[0], *faulty, code=1)
        made = self.report(suite, "-p", SMALL.get(suite, "size=64Ki"), *faulty, code=1)
        self.assertEqual(
            {(failure["name"].split(".")[1], failure["kind"]) for failure in made["failures"]},
            {(variants[0], "wrong")},
        )

    def test_a_plug_in_can_be_built_by_hand(self):
        for example, compiler in ("murmur32.c", CC), ("sigmoid.cu", NVCC and [*NVCC, "-Xcompiler"]):
            if compiler:
                built = ["-fPIC", "-shared", *flags("assay"), "-o", "plugin.so"]
                self.output(*compiler, *built, EXAMPLES / example)
                self.assay("list", "plugin.so")

    def test_the_headers_serve_programs_in_c11(self):
        headers = "assay.h", "assay/kernels.h", "assay/threefry.h"
        (self.folder / "old.c").write_text("".join(f"#include <{name}>\n" for name in headers))
        self.output(*CC, "-std=c11", "-Wc11-c23-compat", "-Werror", *flags("assay"), "-c", "old.c")

    def test_new_files_work_in_each_language(self):
        for file in "a.c", NVCC and "b.cu", has_package("numpy") and "c.py":
            if file:
                self.assay("new", file)
                self.assay("run", file, "--quick")

    def test_murmur32_is_checked_and_timed_beside_the_built_in_variants(self):
        plugin = self.build("murmur32.c")
        self.assay("check", "murmur32", "--variant", "mine", *plugin)
        self.assertLessEqual({"reference", "cpu", "mine"}, self.timed("murmur32", plugin))

    def test_murmur32_without_its_seed_is_caught(self):
        plugin = self.build("murmur32.c", "(uint32_t)job->param[SEED].lo", "0")
        done = self.assay("check", "murmur32", "--variant", "mine", *plugin, code=1)
        self.assertIn("seed=", done.stdout)

    @needs_cuda
    def test_cuda_examples_load_and_run_their_references(self):
        for suite in "day-of-year", *SMALL:
            plugin = self.build(f"{suite}.cu")
            self.assay("check", suite, "--device", "none", *plugin)
            self.assertIn("reference", self.timed(suite, plugin))

    @needs_cuda
    def test_sigmoid_passes_on_a_gpu_only_within_its_tolerance(self):
        self.on_gpu("sigmoid", "(1 + __expf", "(1.001f + __expf")

    @needs_cuda
    def test_rmsnorm_passes_on_a_gpu_only_with_the_whole_sum(self):
        self.on_gpu("rmsnorm", "squares += float(x[i])", "squares = float(x[i])")

    @needs_cuda
    def test_gemm_passes_on_a_gpu_only_with_the_last_step_of_k(self):
        self.on_gpu("gemm", "a_step < k ?", "a_step + 1 < k ?", variants=("tiled", "cublas"))

    @needs_cuda
    def test_compact_passes_on_a_gpu_only_with_every_element(self):
        self.on_gpu("compact", "value = i < n ?", "value = i + 32 < n ?")

    @needs_cuda
    def test_day_of_year_passes_on_a_gpu_only_with_its_whole_table(self):
        self.on_gpu("day-of-year", "table, sizeof table)", "table, sizeof table / 2)")


@needs_cuda
class Readme(Installed):
    """Its plug-in, and then two blocks that each have a command and what it prints."""

    def setUp(self):
        super().setUp()
        text = (SOURCE / "README.md").read_text()
        self.source = re.search(r"```cpp\n(.*?)```", text, re.DOTALL)[1]
        self.timed, self.caught = re.findall(r"```\n\$ assay (.*)\n((?s:.*?))```", text)

    def reproduce(self, source, command, code):
        (self.folder / command.split()[1]).write_text(source)
        return self.assay(*command.split(), code=code if has_gpu() else 0).stdout

    def test_the_table(self):
        command, table = self.timed
        output = self.reproduce(self.source, command, 0)
        for label in re.findall(r"^\S+(?= +\|)", table, re.MULTILINE):
            self.assertRegex(output, rf"(?m)^{label} +\|")
        self.need_gpu()
        self.assertIn(table.splitlines()[-1], output)

    def test_the_bug(self):
        command, failure = self.caught
        faulty = self.source.replace("__syncthreads();", "", 1)
        output = self.reproduce(faulty, command, 1)
        self.need_gpu()
        for words in "FAILED rowsum.cuda.rows=", "only under contention", "--plugin rowsum.cu":
            self.assertIn(words, failure)
            self.assertIn(words, output)


class Library(Installed):
    def build(self, example, compiler=CC):
        self.output(*compiler, "-o", "example", EXAMPLES / example, *flags("assay-kernels"))
        return "./example"

    def test_cpu(self):
        self.assertEqual(self.output(self.build("library-cpu.c")), "248bfa47 00000000 f6a5c420\n")

    @needs_cuda
    def test_nvcc_takes_the_same_flags(self):
        self.assertIn("248bfa47", self.output(self.build("library-cpu.c", NVCC)))

    @needs_cuda
    def test_cuda(self):
        example = self.build("library-cuda.c")
        self.need_gpu()
        self.assertEqual(self.output(example), "the counts agree\n")

    def test_all_of_it_links_into_a_shared_object(self):
        whole = ["-Wl,--whole-archive", "-lassay-kernels", "-Wl,--no-whole-archive"]
        self.output(*CC, "-shared", "-Wl,-z,defs", "-o", "all.so", *whole, *flags("assay-kernels"))


class Help(Installed):
    def complete(self, line):
        script = 'source "$1"; COMP_LINE=$2; COMP_POINT=${#2}; _assay "$3"; echo "${COMPREPLY[@]}"'
        words = self.output("bash", "-c", script, "-", COMPLETION, f"assay {line}", ASSAY)
        return words.split()

    def options(self, command):
        """The long options of a command, from its usage line and not from its --help."""
        usage = self.assay(command, "--usage").stdout
        return set(re.findall(r"\[(--[a-z-]+)", usage)) - {"--help", "--usage", "--version"}

    def test_commands_are_completed(self):
        self.assertCountEqual(self.complete(""), COMMANDS)
        self.assertEqual(self.complete("ch"), ["check"])

    def test_every_option_is_completed(self):
        self.assertIn("--resume", self.options("run"))
        for command in COMMANDS:
            self.assertLessEqual(self.options(command), set(self.complete(f"{command} --")))

    def test_names_are_completed(self):
        self.assertEqual(self.complete("run murmur"), ["murmur128", "murmur32"])
        # Bash breaks words at '=', so it is offered only what follows the last one typed.
        self.assertEqual(self.complete("emit hash32.cpu.size=64Ki.so"), ["64Ki.source=array"])
        self.assertEqual(self.complete("run --variant ref"), ["reference"])
        self.assertEqual(self.complete("run --variant=ref"), ["reference"])
        self.assertEqual(self.complete("run --plugin murmur"), [])
        self.assertEqual(self.complete("run -p m,n,k=512.."), [])
        self.assertEqual(self.complete("run -p m,n,k=512..4096 hash3"), ["hash32"])

    def test_plug_in_files_are_completed(self):
        (self.folder / "hash.cu").touch()
        (self.folder / "hash.txt").touch()
        self.assertEqual(self.complete("run hash"), ["hash.cu", "hash32", "hash64"])

    def test_the_man_page_has_every_command_and_option(self):
        sections = MAN_PAGE.read_text().replace(r"\-", "-").split("\n.SS ")[1:]
        self.assertCountEqual([section.split()[1] for section in sections], COMMANDS)
        for section in sections:
            for option in self.options(section.split()[1]):
                self.assertIn(option, section)

    @unittest.skipUnless(shutil.which("groff"), "no groff")
    def test_the_man_page_formats_without_warnings(self):
        command = ["groff", "-man", "-ww", "-z", "-Tutf8", MAN_PAGE]
        self.assertEqual(subprocess.check_output(command, stderr=subprocess.STDOUT), b"")
