"""What configure asks of GCC, the CUDA Toolkit and jansson, with stand-ins for each."""

import os
import subprocess

import support

# It compiles nothing, and succeeds only where it is given g++-14.
NVCC = """#!/bin/sh
case $* in
*-ccbin*/g++-14*) ;;
--version) echo 'Cuda compilation tools, release 0.0, V{version}' ;;
--list-gpu-arch) printf 'compute_%s\\n' {architectures} ;;
*) echo 'unsupported GNU version' >&2 && exit 1 ;;
esac
"""


class Configure(support.Case):
    def configure(self, *args):
        # A source tree that is itself configured refuses to serve another build folder.
        source = self.folder / "source"
        source.mkdir(exist_ok=True)
        for name in "configure", "build-aux", "include":
            if not (source / name).exists():
                (source / name).symlink_to(support.SOURCE / name)
        command = ["sh", source / "configure", "--no-create", "--config-cache", *args]
        path = f"{self.folder}/bin:{support.environment()['PATH']}"
        # The build's own flags say where jansson is. A stand-in for its header comes first.
        flags = {
            "CC": os.environ.get("ASSAY_CC", "gcc"),
            "CPPFLAGS": f"-I{self.folder} {os.environ.get('ASSAY_CPPFLAGS', '')}",
            "LDFLAGS": os.environ.get("ASSAY_LDFLAGS", ""),
        }
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=support.environment(PATH=path, **flags),
            capture_output=True,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout + done.stderr

    def with_toolkit(self, version, architectures, compilers=()):
        (self.folder / "bin").mkdir(exist_ok=True)
        for name, text in {
            "nvcc": NVCC.format(version=version, architectures=architectures),
            "nvidia-smi": "#!/bin/sh\nexit 1\n",
            **dict.fromkeys(compilers, "#!/bin/sh\n"),
        }.items():
            (self.folder / "bin" / name).write_text(text)
            (self.folder / "bin" / name).chmod(0o755)
        return self.configure(f"--with-cuda={self.folder}")[1]

    def test_cuda_12_with_no_gpu_gets_code_for_every_generation(self):
        said = self.with_toolkit("12.0.76", "50 52 53 60 61 62 70 72 75 80 86 87 89 90")
        self.assertIn("which GPUs to compile for... 50 60 70 80 90\n", said)

    def test_nvcc_gets_the_newest_host_compiler_that_it_takes(self):
        said = self.with_toolkit("13.0.88", "90", ["g++-15", "g++-14", "g++-13"])
        self.assertIn(f"nvcc compiles a kernel... {self.folder}/bin/g++-14\n", said)

    def test_gcc_15_is_refused(self):
        status, said = self.configure("--without-cuda", "CFLAGS=-U__GNUC__ -D__GNUC__=15")
        self.assertEqual((status, "GCC 16 or later is needed" in said), (1, True), said)

    def test_cuda_11_is_refused(self):
        self.assertIn("CUDA 12.0 or later is needed", self.with_toolkit("11.8.89", "80 90"))

    def test_jansson_must_be_2_13(self):
        for version, code in ("0x020c00", 1), ("0x020d00", 0):
            (self.folder / "jansson.h").write_text(f"#define JANSSON_VERSION_HEX {version}\n")
            status, said = self.configure("--without-cuda")
            self.assertEqual((status, "2.13 or later is needed" in said), (code, code == 1), said)
