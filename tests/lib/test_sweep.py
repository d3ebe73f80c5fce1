"""Threads change nothing in the output."""

import os
import random
import re
import resource
from pathlib import Path

from inputs import CLEAN, SPACING, KernelTest, missing_wait
from support import WAVELINT, kernel, source


class Threads(KernelTest):
    def assert_same_at_any_jobs(self, *arguments: str, status: int) -> str:
        alone = self.wavelint(*arguments, "-j1", status=status)
        for jobs in "2", "7":
            shared = self.wavelint(*arguments, "-j", jobs, status=status)
            self.assertTrue(shared.stdout == alone.stdout, f"{arguments} differs at -j{jobs}")
            self.assertEqual(shared.stderr, alone.stderr)
        return alone.stdout

    def test_a_directory_of_mixed_files(self) -> None:
        chance = random.Random(1)
        bodies = [CLEAN, CLEAN * 500, SPACING, missing_wait(3) * 5]
        images = []
        for count in 1, 2, 3, 10, 400:
            kernels = "".join(kernel(chance.choice(bodies), f"k{n}") for n in range(count))
            images.append((self.home / self.assemble("one.o", source(kernels))).read_bytes())
        images.append(images[0][:200])
        for n, image in enumerate(chance.choices(images, [30, 30, 30, 10, 2, 5], k=150)):
            self.write(f"tree/{n % 7}/{n}.co", image)

        self.wavelint("one.o", "--write-baseline", "baseline.json")
        for name in "text", "json", "sarif", "github":
            self.assert_same_at_any_jobs("check", "--format", name, "tree", status=2)
        self.assert_same_at_any_jobs("check", "--baseline", "baseline.json", "tree", status=2)
        self.assert_same_at_any_jobs("check", "--kernel", "k1?", "tree", status=2)
        self.assert_same_at_any_jobs("list", "--format", "json", "tree", status=2)
        self.assert_same_at_any_jobs("disasm", "tree", status=2)

    def test_functions_with_more_output_than_a_thread_may_hold(self) -> None:
        body = f".rept 12000\n{SPACING}.endr\n"
        path = self.build("k.o", a=body, b=body, c=CLEAN, d=body)
        text = self.assert_same_at_any_jobs("check", "--all", path, status=1)
        self.assertEqual(text.count("error["), 36000)
        self.assert_same_at_any_jobs("disasm", path, status=0)

    def test_many_threads_under_a_limit_on_address_space(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

        if re.search(rb"__[at]san_init", Path(WAVELINT).read_bytes()):
            self.skipTest("a sanitizer needs terabytes of address space")
        path = self.build("k.o", **{f"k{n}": f".rept 20000\n{CLEAN}.endr" for n in range(64)})
        # glibc would otherwise size its number of heaps by this machine's processors.
        environment = os.environ | {"MALLOC_ARENA_MAX": "256"}
        for jobs in "-j32", "-j256":
            done = self.wavelint(jobs, *[path] * 4, preexec_fn=limit, env=environment)
            self.assertIn("no findings in 256 functions", done.stdout)
