"""The HTML page, as headless Chromium lays it out."""

import html
import json
import re
import shutil
import subprocess

import stored
from stored import LONG, OTHER, failing, hostile, report, scaled

# The page has no script of its own. This one is added to a copy, and measures it.
PROBE = r"""<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = document.body.innerText;
all("details").forEach((details) => details.open = true);
const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).reduce((sum, value, i) =>
    sum + [0.2126, 0.7152, 0.0722][i] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0.05);
const paper = light(getComputedStyle(document.body).backgroundColor);
const outside = (part) => {
    const box = part.getBoundingClientRect(), frame = part.closest("svg").getBoundingClientRect();
    return box.left < frame.left || box.right > frame.right
        || box.top < frame.top || box.bottom > frame.bottom;
};
document.body.textContent = JSON.stringify({
    shown, paper, text: document.body.innerText,
    contrast: Math.min(...all("h1, td, th, a, small, summary, circle").map((element) =>
        light(getComputedStyle(element).color)).map((ink) => Math.max(ink / paper, paper / ink))),
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    clipped: all("figure circle, figure text, .bars text").filter(outside).length,
    foreign: all("img, script, link, iframe, [src], [href]:not([href^='#'])").length - 1,
    points: all("figure circle").length,
    spreads: all(".spread").length, trends: all(".trend").length,
    ceilings: all("figure .ceiling polyline").filter((line) => line.points.length).length,
    steps: all(".trend path title").map((title) => title.textContent),
});
</script>"""


class Page(stored.Case):
    def look(self, source, *flags):
        chromium = shutil.which("chromium")
        if not chromium:
            self.skipTest("no chromium")
        page = self.assay("report", source, "--format", "html").stdout
        page, policies = re.subn('<meta http-equiv="Content-Security-Policy".*', "", page)
        self.assertEqual(policies, 1)
        probed = self.folder / "probed.html"
        probed.write_text(page.replace("</body>", PROBE + "</body>"))
        command = [
            chromium,
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={self.folder}/profile",
            *flags,
            "--dump-dom",
            probed.as_uri(),
        ]
        dom = subprocess.run(
            command, capture_output=True, text=True, timeout=120, check=True
        ).stdout
        return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S)[1]))

    def test_600_cases_in_light_and_dark(self):
        names = [
            f"suite{suite}.{variant}.size={size}.len={length}"
            for suite in range(8)
            for length in range(5)
            for size in ["64Ki", "16Mi", "256Mi"]
            for variant in ["reference", "cpu", "cuda", "cuda-plain", "cuda-cub"]
        ]
        made = failing(report({name: 1e5 + 500 * i for i, name in enumerate(names)}), OTHER)
        self.store("r.json", made)
        for flags, dark in [
            (["--window-size=1280,900"], False),
            (["--window-size=500,900", "--force-dark-mode"], True),
        ]:
            page = self.look("r.json", *flags)
            self.assertEqual(page["paper"] < 0.5, dark)
            self.assertGreaterEqual(page["contrast"], 4.5)
            self.assertEqual([page[key] for key in ["overflow", "clipped", "foreign"]], [0, 0, 0])
            self.assertEqual(
                [page[key] for key in ["points", "spreads", "ceilings"]], [600, 600, 24]
            )
            opening = page["shown"].split("suite0")[0]
            self.assertTrue(opening.lower().startswith("failed"), opening)
            self.assertIn(f"assay check {OTHER}", opening)

    def test_bars_and_rooflines_fit_and_can_be_read(self):
        shapes = [(1, 4096, 4096), (16, 11008, 4096), (8192, 8192, 8192), (1, 1, 1)]
        self.store("r.json", stored.products(shapes, ["f16", "f32", "f64"]))
        for flags in ["--window-size=1280,900"], ["--window-size=500,900", "--force-dark-mode"]:
            page = self.look("r.json", *flags)
            self.assertGreaterEqual(page["contrast"], 4.5)
            self.assertEqual(
                [page[key] for key in ["overflow", "clipped", "points", "ceilings"]], [0, 0, 24, 3]
            )

    def test_marks_the_night_and_label_where_a_step_began(self):
        factors = [1, 1, 1.4, 1, 1, 1, 1.1, 1.1, 1.1, 1.1]
        nights = [
            scaled({LONG: factor}, labels={"commit": f"c{i}"}) for i, factor in enumerate(factors)
        ]
        failing(nights[-1], OTHER)
        page = self.look(self.store_nights(nights))
        self.assertEqual(page["steps"], ["+10.0% from 2010-01-07, commit=c6"])
        self.assertEqual(page["trends"], len(stored.TIMES))
        self.assertRegex(page["shown"], rf"2010-01-07\S+\s+node0\s+commit=c6\s+\+10.0%\s+{LONG}")

    def test_text_stays_text(self):
        text = "</title></svg></td><img src=x><script>document.write(1)</script>&lt;'\""
        nights = [hostile(text), hostile(text)]
        nights[1]["benchmarks"][0]["real_time"] *= 2
        page = self.look(self.store_nights(nights))
        self.assertEqual(page["foreign"], 0)
        self.assertIn(text, page["text"])
        self.assertIn(text, page["steps"][0])
