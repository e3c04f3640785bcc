"""Made-up reports, in which a test decides every time, and a test case that stores them."""

import csv
import datetime
import itertools
import json
import math
import re

import support

LONG = "hash32.cuda.size=256Mi"
SHORT = "hash32.cuda.size=64Ki"
PEER = "hash32.cuda-thrust.size=256Mi"
CPU = "hash32.cpu.size=256Mi"
REFERENCE = "hash32.reference.size=256Mi"
OTHER = "murmur32.cuda.size=256Mi.len=8-128"
TIMES = {LONG: 100e3, SHORT: 4e3, OTHER: 150e3, PEER: 102e3, CPU: 20e6, REFERENCE: 100e6}
ROLES = {
    "reference": "reference",
    "cuda-thrust": "peer",
    "cuda-cub": "peer",
    "cpu-avx2": "check-only",
}


def is_sanitized():
    return "-fsanitize" in (support.BUILD / "build-info.h").read_text()


def workload(name):
    suite, _, rest = name.split(".", 2)
    return f"{suite}.{rest}"


def number(text):
    """A value in a name as a row's `params` has it."""
    if whole := re.fullmatch(r"(-?\d+)(Ki|Mi|Gi)?", text):
        return int(whole[1]) << {"Ki": 10, "Mi": 20, "Gi": 30}.get(whole[2], 0)
    return float(text.replace("p", ".")) if re.fullmatch(r"-?\d+p\d+", text) else text


def row(name, time, *, width=0.002, card="GPU-0", host="node0"):
    suite, variant, *settings = name.split(".")
    params = {key: number(value) for key, value in (each.split("=") for each in settings)}
    size = params.get("size", 1 << 20)
    made = {
        "name": name,
        "suite": suite,
        "variant": variant,
        "role": ROLES.get(variant, "ours"),
        "params": {"misalign": 0, "draw": "0", **params},
        "host": host,
        "device": card if variant.startswith("cuda") else "cpu",
        "real_time": time,
        "cpu_time": time,
        "time_unit": "ns",
        "iterations": 32,
        "threads": 1,
        "interval": [time * (1 - width), time * (1 + width)],
        "samples": [round(time * (1 + width * (i - 7.5) / 2), 1) for i in range(16)],
        "bytes_per_second": size / time * 1e9,
        "items_per_second": size / time * 1e9 / 4,
        "speedup": size / 2.68435456 / time,
        "checksum": "0123456789abcdef",
        "notes": [],
    }
    if made["device"] != "cpu":
        ceiling = 3e3 + size / 3e3
        made.update(
            sm_clock=1980,
            ceiling_time=ceiling,
            ceiling_share=ceiling / time,
            transfer_time=size / 50,
        )
    return made


def report(
    times=None, *, night=0, gpu="NVIDIA H100", card="GPU-0", host="node0", width=0.002, **context
):
    """With gpu=None, of a machine that has none. Other keywords go into the context."""
    times = {
        name: time
        for name, time in (TIMES if times is None else times).items()
        if gpu or ".cuda" not in name
    }
    date = datetime.datetime(2010, 1, 1, 2) + datetime.timedelta(days=night)
    workloads = list(dict.fromkeys(map(workload, times)))
    return {
        "format": 1,
        "complete": True,
        "context": {
            "date": f"{date.isoformat()}Z",
            "host_name": host,
            "num_cpus": 2,
            "caches": [],
            "processor": "Test processor",
            "devices": [{"index": 0, "name": gpu, "uuid": card}] if gpu else [],
            "driver": "13.0",
            "flags": {"cc": "-O2", "nvcc": "-O3"},
            "version": "1.0",
            "commit": "abc1234",
            "selection": {
                "filters": [],
                "variants": [],
                "params": [],
                "quick": False,
                "workloads": workloads,
            },
            "labels": {},
            **context,
        },
        "benchmarks": [
            row(name, time, width=width, card=card, host=host) for name, time in times.items()
        ],
        "failures": [],
        "skipped": [],
    }


def products(shapes, types=("f16",), peaks=None):
    """A report of matrix products, on a card that moves 3000 GB/s and has these peaks in FLOP/s.

    `cuda` takes four times as long as the ceiling, and its peer 1.25 times.
    """
    peaks = {"f16": 800e12, "f32": 60e12} if peaks is None else peaks
    made = report({})
    for (m, n, k), kind in itertools.product(shapes, types):
        name = f"gemm.%s.m={m}.n={n}.k={k}" + ("" if kind == "f16" else f".type={kind}")
        flops, moved = 2 * m * n * k, int(kind[1:]) // 8 * (m * k + k * n + m * n)
        ceiling = max(moved / 3000, 1e9 * flops / peaks.get(kind, math.inf))
        for variant, factor in ("cuda", 4), ("cuda-cub", 1.25):
            time = factor * ceiling
            each = row(name % variant, time)
            each["params"]["type"] = kind
            del each["speedup"], each["ceiling_time"], each["ceiling_share"]
            each.update(
                bytes_per_second=1e9 * moved / time,
                flops_per_second=1e9 * flops / time,
                memory_time=moved / 3000,
                stand_in="cuda-cub",
                tolerant=True,
                worst_error=0.25 if variant == "cuda" else 0,
            )
            if kind in peaks:
                each.update(
                    peak_flops_per_second=peaks[kind],
                    ceiling_time=ceiling,
                    ceiling_share=1 / factor,
                )
            made["benchmarks"].append(each)
    return made


def scaled(factors, **options):
    """The usual report, with the times of some cases multiplied."""
    return report({name: time * factors.get(name, 1) for name, time in TIMES.items()}, **options)


def without(made, *names):
    made["benchmarks"] = [row for row in made["benchmarks"] if row["name"] not in names]
    return made


def failing(made, name, message="item 7 is 0, not 1"):
    made["failures"].append(
        {"name": name, "kind": "wrong", "message": message, "replay": f"assay check {name}"}
    )
    return without(made, name)


def verdicts(output):
    """What `compare` printed for each case, in its order."""
    lines = re.findall(
        r"(?m)^(failed|slower|missing|changed|too noisy|faster|new|same) +(\S+)", output
    )
    return {name: verdict for verdict, name in lines}


def records(output):
    return list(csv.DictReader(output.splitlines()))


def hostile(text):
    """A report with this text wherever a user or a plug-in can put any."""
    name = f"{text}.cuda{text}.size=1Mi.{text}"
    made = report({LONG: 1e5}, host=text, gpu=text, labels={text: text}, command_line=[text])
    made["benchmarks"][0].update(name=name, suite=text, variant=text, notes=[text])
    made["benchmarks"][0].update(params={text: text}, stand_in=text)
    made["skipped"] = [{"name": f"{text}1", "reason": text}]
    made["failures"] = [{"name": f"{text}2", "kind": text, "message": text, "replay": text}]
    case = {"name": name, "verdict": "slower", "gates": True, "note": text}
    made["gate"] = {"verdict": "failed", "summary": text, "differences": [text], "cases": [case]}
    return made


class Case(support.Case):
    def store(self, name, made):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(made))
        return name

    def store_nights(self, reports):
        for night, made in enumerate(reports):
            made["context"]["date"] = report({}, night=night)["context"]["date"]
            self.store(f"nights/{night}.json", made)
        return "nights"
