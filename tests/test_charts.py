"""What the page's charts run along, and where their marks stand."""

import html
import math
import re

import stored
from stored import products, report
from support import plugin

CUBES = [(n, n, n) for n in (256, 512, 1024, 2048, 4096)]


class Chart:
    def __init__(self, text):
        self.caption = html.unescape(re.search("(?s)<figcaption>(.*?)</figcaption>", text)[1])
        self.title = html.unescape(re.search('aria-label="(.*?)"', text)[1])
        labels = re.findall(r'<text x="([\d.]+)"[^>]*"middle">(.*?)<', text)
        self.labels = {label: float(x) for x, label in labels}
        rules = re.findall(r'd="M\d+ ([\d.]+)H\d+"/><text[^>]*>(.*?)<', text)
        self.rules = {label: float(y) for y, label in rules}
        dots = re.findall(r'<circle cx="([\d.]+)" cy="([\d.]+)" r="3"><title>(.*?): ', text)
        self.dots = {name: (float(x), float(y)) for x, y, name in dots}
        ceiling = re.search('class="ceiling"><polyline points="(.*?)"', text)
        vertices = ceiling[1].split() if ceiling else []
        self.ceiling = [tuple(map(float, vertex.split(","))) for vertex in vertices]

    def shares(self):
        """How far along the chart each dot stands."""
        xs = sorted({x for x, _ in self.dots.values()})
        return [round((x - xs[0]) / (xs[-1] - xs[0]), 2) for x in xs]


def read_decades(marks, place):
    """The value at a place on a logarithmic scale that has these labels."""
    (low, start), *_, (high, end) = ((float(label), at) for label, at in marks.items())
    return low * (high / low) ** ((place - start) / (end - start))


class Charts(stored.Case):
    def page(self, made):
        return self.assay("report", self.store("r.json", made), "--format", "html").stdout

    def charts(self, made, rooflines=False):
        charts = map(Chart, re.findall("(?s)<figure>.*?</figure>", self.page(made)))
        return [chart for chart in charts if chart.title.startswith("roofline") == rooflines]

    def sweep(self, settings):
        return self.charts(report({f"norm.cuda.{each}": 1e5 for each in settings}))

    def test_ten_values_of_an_axis_are_one_chart(self):
        (chart,) = self.sweep(f"rows=64.cols={16 << i}" for i in range(10))
        self.assertEqual((chart.caption, chart.title), ("rows=64", "GB/s against cols"))
        self.assertEqual(chart.shares(), [round(i / 9, 2) for i in range(10)])
        self.assertEqual(len(chart.ceiling), 10)

    def test_even_steps_get_a_linear_scale(self):
        (chart,) = self.sweep(f"n={100 * i}" for i in range(1, 6))
        self.assertEqual(chart.shares(), [0, 0.25, 0.5, 0.75, 1])

    def test_negative_and_fractional_values_and_the_default_among_them(self):
        values = ["", ".alpha=-2", ".alpha=-0p4", ".alpha=1"]
        made = report({f"axpy.cuda.size=1Mi{value}": 1e5 for value in values})
        made["benchmarks"][0]["params"]["alpha"] = 2.0
        (chart,) = self.charts(made)
        self.assertEqual((chart.caption, chart.title), ("size=1Mi", "GB/s against alpha"))
        self.assertEqual(list(chart.labels), ["-2", "-0.4", "1", "2"])
        self.assertEqual(chart.shares(), [0, 0.4, 0.75, 1])

    def test_extreme_values_stay_within_the_chart(self):
        for values in ("-1e308", "1e308"), ("0", "5e-324"), ("1e300", "1p0000000000000002e300"):
            (chart,) = self.sweep(f"n=1.alpha={value}" for value in values)
            self.assertEqual([0 < x < 280 for x, _ in chart.dots.values()], [True, True])

    def test_the_parameter_with_most_values_is_the_one_to_run_along(self):
        charts = self.sweep(f"size={size}.len={n}" for size in ("1Ki", "1Mi") for n in (4, 8, 16))
        self.assertEqual([chart.caption for chart in charts], ["size=1Ki", "size=1Mi"])
        lengths = 4, 8, "8-128"
        charts = self.sweep(f"size={size}.len={n}" for size in ("1Ki", "1Mi") for n in lengths)
        self.assertEqual([list(chart.labels) for chart in charts], 3 * [["1Ki", "1Mi"]])

    def test_axes_that_move_together_with_a_chart_for_each_type(self):
        charts = self.charts(products(CUBES, ["f16", "f32"]))
        self.assertEqual([chart.caption for chart in charts], ["type=f16", "type=f32"])
        self.assertEqual(charts[0].title, "TFLOP/s against m = n = k")
        self.assertEqual(
            charts[0].dots["gemm.cuda.m=4096.n=4096.k=4096"][1], charts[0].rules["200"]
        )
        self.assertEqual([list(chart.rules)[-1] for chart in charts], ["800", "60"])
        self.assertEqual(charts[0].ceiling[-1][1], charts[0].rules["800"])

    def test_shapes_that_are_no_sweep_get_bars(self):
        made = products([(1, 4096, 4096), (16, 11008, 4096), (4096, 4096, 4096)])
        self.assertEqual(self.charts(made), [])
        *_, last = re.findall('<tr><td class="faint">(.*?)</td>(.*?)</tr>', self.page(made))
        self.assertEqual(last[0], "m=4096.n=4096.k=4096.type=f16")
        self.assertEqual(
            re.findall(r'width="([\d.]+)%" height="\d\d?"', last[1])[1:],
            ["65.0", "16.2", "65.0", "52.0"],
        )

    def test_the_roofline_sets_each_dot_under_its_own_roof(self):
        half, single = self.charts(products(CUBES, ["f16", "f32"]), rooflines=True)
        self.assertEqual(half.caption, "type=f16\n3000 GB/s, 800 TFLOP/s")
        self.assertEqual(single.caption, "type=f32\n3000 GB/s, 60.0 TFLOP/s")
        for chart, (x, y), expected in [
            (half, half.dots["gemm.cuda.m=4096.n=4096.k=4096"], (4096 / 3, 200)),
            (half, half.ceiling[1], (800 / 3, 800)),
            (single, single.ceiling[1], (20, 60)),
        ]:
            found = read_decades(chart.labels, x), read_decades(chart.rules, y)
            for value, wanted in zip(found, expected):
                self.assertTrue(math.isclose(value, wanted, rel_tol=0.02), (found, expected))

    def test_a_roof_with_no_peak_has_only_its_slope(self):
        (chart,) = self.charts(products(CUBES, peaks={}), rooflines=True)
        self.assertEqual(chart.caption, "type=f16\n3000 GB/s, no known peak")
        self.assertEqual(len(chart.ceiling), 2)
        self.assertEqual(self.charts(report(), rooflines=True), [])

    def test_a_real_run(self):
        options = "-p", "rows=4", "-p", "cols=8..4096", "--plugin", plugin("shapes")
        made = self.report("axpy.right", *options)
        charts = self.charts(made)
        self.assertEqual(
            [(chart.caption, chart.title, len(chart.dots)) for chart in charts],
            [(f"rows=4.type={kind}", "GFLOP/s against cols", 20) for kind in ("f32", "bf16")],
        )
        self.assertEqual([chart.ceiling for chart in self.charts(made, rooflines=True)], [[], []])
