"""What the HTML page holds. test_page_in_browser.py uses it."""

import json
import os
import re
import subprocess
import zipfile
from typing import Any

from scheduled import ADD, EARLY_READ, MARKUP, SchedTest, with_lines
from support import kernel, source

TEXT = "".join(f"line {number}\r\n" for number in range(1, 40))


class Page(SchedTest):
    def blocks(self, kind: str, *arguments: str) -> list[Any]:
        page = self.wavelint("sched", "--format=html", *arguments).stdout
        return [json.loads(text) for text in re.findall(f'class="{kind}">(.*?)</script>', page)]

    def compiled_from(self, name: str) -> str:
        self.write(name, TEXT)
        return self.assemble("k.o", with_lines(f'.file 1 "{name}"\n.loc 1 20\n' + ADD))

    def test_it_stands_alone_and_holds_no_markup_from_the_input(self) -> None:
        file = self.write("k.s", source(kernel(ADD, MARKUP)))
        page = self.wavelint("sched", "--format=html", file, "<b>.co", status=2).stdout
        self.assertNotRegex(page, r"<img|<b>|<link|<script[^>]* src|https?:|url\(")
        self.assertIn("default-src 'none'", page)

    def test_waivers_count(self) -> None:
        def counts(*arguments: str) -> tuple[int, int]:
            (function,) = self.blocks("function", *arguments)
            return len(function["findings"]), function["waived"]

        plain = self.program(EARLY_READ)
        commented = self.program(EARLY_READ.strip() + " ; wavelint: allow(spacing)", name="c.s")
        self.assertEqual([counts(plain), counts(commented)], [(1, 0), (0, 1)])
        self.write(".wavelint.yaml", "version: 1\nwaivers:\n  - rule: mfma-valu-read\n")
        self.assertEqual([counts(plain), counts("--no-waivers", plain)], [(0, 1), (1, 0)])

    def test_it_holds_only_the_source_near_the_code(self) -> None:
        file = self.compiled_from("kernel.py")
        (excerpt,) = self.blocks("source", file)
        self.assertEqual(excerpt["lines"], [[number, f"line {number}"] for number in range(17, 24)])
        self.assertFalse(excerpt["newer_than_code"])
        os.utime(self.home / file, (0, 0))
        self.assertTrue(self.blocks("source", file)[0]["newer_than_code"])

    def test_it_holds_no_file_that_is_not_named_as_source(self) -> None:
        self.assertEqual(self.blocks("source", self.compiled_from("notes.txt")), [])

    def test_code_from_an_archive_never_sees_the_disk(self) -> None:
        with zipfile.ZipFile(self.home / "k.zip", "w") as archive:
            archive.write(self.home / self.compiled_from("kernel.py"), "k.o")
        self.assertEqual(self.blocks("function", "k.zip")[0]["lines"][0]["line"], 20)
        self.assertEqual(self.blocks("source", "k.zip"), [])

    def test_code_from_a_fat_binary_has_its_source(self) -> None:
        code = self.compiled_from("kernel.hip")
        subprocess.run(["clang-offload-bundler-22", "--type=o", "--output=k.co",
                        "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx942",
                        f"--input={os.devnull}", f"--input={code}"], cwd=self.home, check=True)
        self.write("k.co", (self.home / "k.co").read_bytes().ljust(8192, b"\0") * 2)
        self.assertEqual(self.blocks("function", "k.co")[1]["member"], "bundle 2")
        self.assertEqual(len(self.blocks("source", "k.co")), 1)
