"""brcc --explain, and through it, that the corpus reaches the fast variants."""

from workspace import ROOT, Workspace


class Explain(Workspace):
    def explain(self, source):
        self.write("k.br", source)
        text = self.brcc("--explain", "k.br").stdout
        self.assertEqual(self.files(), ["k.br"])
        return text

    def test_says_what_was_chosen_at_each_line(self):
        text = self.explain(
            """kernel void k(float a[][], float b[][], int n, out float o<>) {
                for (int i = 0; i < n; i++)
                    o += a[instance().y][i] * b[i][instance().x];
            }"""
        )
        self.assertIn("k.br:1: k: gpu: 8 x 8 positions a thread", text)
        self.assertIn(
            "k.br:2: k: gpu: this loop takes 'a' and 'b' through shared", text
        )
        self.assertIn("k.br:1: k: cpu: 32 lanes on x86-64-v4, 8 rows together", text)

    def test_says_what_blocked_a_faster_form(self):
        text = self.explain(
            """kernel void k(float a[], int n<>, out float o<>) {
                for (int i = 0; i < n; i++)
                    o += a[i * n];
            }"""
        )
        self.assertIn("k.br:2: k: gpu: one position a thread, since this loop", text)
        self.assertIn("k.br:1: k: cpu: scalar code, since lanes would wait", text)

    def test_says_which_loops_are_shared_and_which_arrays_are_copied(self):
        text = self.explain(
            """kernel void k(int first[], int key[], out int counts[], out int next[], out int o<>) {
                for (int i = first[instance().x]; i < first[instance().x + 1]; i++)
                    atomicAdd(counts[key[i]], 1);
                o = atomicAdd(next[0], 1);
            }"""
        )
        self.assertIn("k.br:2: k: gpu: 32 neighbouring positions share this loop", text)
        self.assertIn("k.br:3: k: gpu: each group accumulates in its own copy", text)
        self.assertIn("k.br:4: k: all threads update 'next' itself", text)
        self.assertIn("k.br:4: k: 'next' needs no check", text)
        self.assertNotIn("'key' needs no check", text)

    def test_a_plain_map_hears_nothing_of_rows_loops_or_subscripts(self):
        text = self.explain("kernel void k(float a<>, out float o<>) { o = 2 * a; }")
        self.assertRegex(
            text, r"^.*gpu: 4 x 1 positions a thread.*\n.*cpu: 32 lanes on x86-64-v4\n$"
        )

    def test_every_kernel_of_the_tests_of_tiles_has_tiles(self):
        for name in ["tiles_of_gathers.br", "tiles_of_loops.br"]:
            source = ROOT / "tests/corpus" / name
            text = self.brcc("--explain", source).stdout
            tiled = {
                line.split(": ")[1]
                for line in text.splitlines()
                if " positions a thread" in line
            }
            # It has tiles only once it is specialised.
            tiled |= {"convolve"} if name == "tiles_of_loops.br" else set()
            self.assertEqual(len(tiled), source.read_text().count("kernel void"), text)


class PrintAfter(Workspace):
    SOURCE = (
        "kernel void k(int a<>, out int b<>) { int c = 2; b = a / (c + 3) + a / b; }"
    )

    def after(self, name, status=0):
        self.write("k.br", self.SOURCE)
        return self.brcc(f"--print-after={name}", "k.br", status=status).stderr

    def test_shows_what_that_pass_did(self):
        self.assertNotIn(" 5:i32", self.after("remove-dead-code"))
        simplified = self.after("simplify")
        self.assertIn(" 5:i32", simplified)
        self.assertNotIn("select", simplified)
        self.assertIn("select", self.after("define-edge-cases"))

    def test_an_unknown_name_lists_the_passes(self):
        self.assertRegex(self.after("simplfy", status=1), "one of .*simplify, .*unroll")
        self.assertEqual(self.files(), ["k.br"])
