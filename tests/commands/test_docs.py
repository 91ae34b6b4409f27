"""Compiles each `brook` block of the docs, and runs those that an `output` block follows."""

import re

from workspace import ROOT, Workspace

EXAMPLE = re.compile(r"```brook\n(.*?)```\n(?:\s*```output\n(.*?)```)?", re.DOTALL)


class Docs(Workspace):
    def test_examples(self):
        pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        examples = [e for page in pages for e in EXAMPLE.findall(page.read_text())]
        self.assertTrue(examples)
        for source, output in examples:
            with self.subTest(source):
                self.write("example.br", source)
                if "main(" in source:
                    result = self.brcc("-Werror", "--run", "example.br")
                    self.assertEqual(result.stderr + result.stdout, output)
                else:
                    self.brcc("-Werror", "--emit=ir", "example.br")
