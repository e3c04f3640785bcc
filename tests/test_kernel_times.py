"""A row's kernel times, and warm caches. See plugins/launches-cuda.cu."""

from support import Case, environment, names, plugin


class OnGpu(Case):
    def rows(self, *args, **options):
        self.need_gpu()
        made = self.report(*args, "--plugin", plugin("launches-cuda"), **options)
        return {row["variant"]: row for row in made["benchmarks"]}

    def test_each_launch_is_listed(self):
        rows = self.rows("launches")
        self.assertNotIn("kernel_time", rows.pop("reference"))
        self.assertEqual(
            {
                key: [each["name"].split("(")[0] for each in row["kernels"]]
                for key, row in rows.items()
            },
            {
                "one": ["detour"],
                "two": ["with_array", "detour"],
                "graph": ["with_array", "detour"],
                "local": ["with_array"],
            },
        )
        (kernel,) = rows["one"]["kernels"]
        self.assertEqual([kernel["grid"], kernel["block"]], [[128, 1, 1], [128, 1, 1]])
        self.assertEqual([kernel["shared_memory"], kernel["local_memory"]], [512, 0])
        self.assertIn(kernel["registers"], range(4, 65))
        for row in rows.values():
            low, high = row["kernel_interval"]
            self.assertTrue(0 < low <= row["kernel_time"] <= min(high, row["real_time"]), row)
        self.assertIn("256 bytes a thread in local memory", str(rows["local"]["notes"]))

    def test_events_add_as_much_to_a_large_grid_as_to_a_small_one(self):
        small, large = (self.rows(f"launches.one.n={n}")["one"] for n in ("16Ki", "4Mi"))
        added = [row["real_time"] - row["kernel_time"] for row in (small, large)]
        self.assertAlmostEqual(*added, delta=1000, msg=large)

    def test_without_cupti_one_line_says_so(self):
        rows = self.rows("launches", env=environment(ASSAY_CUPTI="absent.so"))
        self.assertEqual([row for row in rows.values() if "kernel_time" in row], [])
        table = self.assay("report", "report.json").stdout
        self.assertEqual(table.count("no kernel times: cannot load 'absent.so'"), 1)

    def test_a_warm_case_is_verified_and_has_a_ceiling(self):
        row = self.rows("launches.one.n=1000.cache=warm.misalign=4")["one"]
        self.assertEqual(row["name"], "launches.one.n=1000.misalign=4.cache=warm")
        self.assertGreater(row["ceiling_time"], 0)


class Parameter(Case):
    def test_cold_is_the_default_and_is_in_no_name(self):
        made = self.report("hash32.cpu", "-psize=1Ki", "-psource=array", "-pcache=cold,warm")
        rows = [row for row in made["benchmarks"] if row["variant"] == "cpu"]
        self.assertEqual([name.count("cache=warm") for name in names(rows)], [0, 1])
        self.assertEqual(rows[0]["checksum"], rows[1]["checksum"])

    def test_a_suites_own_parameter_wins(self):
        self.assay("new", "mine.c")
        path = self.folder / "mine.c"
        own = '.params = {{.name = "cache", .max = 9}}, .reference = reference,'
        path.write_text(path.read_text().replace(".reference = reference,", own))
        self.assay("list", "mine.c", "-pcache=3")
        self.refused("list", "mine.c", "-pcache=warm", saying="cache")
