"""Formulas and limits in a signature, as a newcomer writes them."""

from support import Case, environment, plugin

PLUGIN = ("--plugin", plugin("formulas"))


class Formulas(Case):
    def length(self, signature, case):
        done = self.assay(
            "emit", f"ones.reference.{case}", *PLUGIN, env=environment(SIGNATURE=signature)
        )
        return len(done.stdout)

    def test_a_parameter_in_a_shape_keeps_its_own_range(self):
        self.assertEqual(self.length("-> y: u8[n+2*pad]", "pad=0.n=5"), 5)
        self.assertEqual(self.length("-> y: u8[n+2*pad]", "pad=3.n=5"), 11)

    def test_numbers_are_written_as_elsewhere(self):
        self.assertEqual(self.length("x: f32[n] ~ uniform(-.5, .5) -> y: u8[n*1Ki]", "n=2"), 2048)
        env = environment(SIGNATURE="-> y: u8[n]; n <= 4Ki")
        self.refused("run", "ones", "-p", "n=4097", *PLUGIN, env=env, saying="1 to 4096")

    def test_a_buffer_is_empty_only_on_request(self):
        env = environment(SIGNATURE="-> y: u8[(n+pad)/2]")
        self.refused("run", "ones", "-p", "n=1", *PLUGIN, env=env, saying="of y would be 0")
        self.assertEqual(self.length("-> y: u8[n/2]; n >= 0", "n=1"), 0)

    def test_what_would_mean_something_else_is_refused(self):
        for signature, flops, saying in [
            ("-> y: u8[B,T,C]", "1", 'another name, at "-> y: u8[B,<HERE>T,C]'),
            ("-> y: u8[size]", "1", "an axis needs another name"),
            ("-> y: u8[n]", "n*T", "flops, column 3: T needs the suite's `types`"),
            ("-> y: u8[n]", "n*mode", "'mode' may be a word"),
            ("-> y: u8[k,n]; k <= n", "1", "a limit is a number"),
            ("x: u8[n] ~ uniform(0, f) -> y: u8[n]", "1", "uniform(0, <HERE>f)"),
        ]:
            with self.subTest(signature=signature, flops=flops):
                env = environment(SIGNATURE=signature, FLOPS=flops)
                self.refused("run", "ones", *PLUGIN, env=env, saying=saying)
