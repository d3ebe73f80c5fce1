"""Threads change nothing in the output."""

import os
import random
import re
import resource
from pathlib import Path

from inputs import CLEAN, SPACING, KernelTest, missing_wait
from support import WAVELINT, kernel, source


class Threads(KernelTest):
    def test_every_caller_of_a_function_is_told_what_it_needs(self) -> None:
        def call(name: str) -> str:
            return (f"s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, {name}@rel32@lo+4\n"
                    f"s_addc_u32 s9, s9, {name}@rel32@hi+12\ns_swappc_b64 s[30:31], s[8:9]\n")

        def function(name: str, body: str) -> str:
            return (f".text\n.type {name},@function\n{name}:\ns_waitcnt 0\n{body}"
                    f"s_setpc_b64 s[30:31]\n.size {name}, .-{name}\n")

        outer = "s_mov_b64 s[10:11], s[30:31]\n" + call("inner") + "s_mov_b64 s[30:31], s[10:11]\n"
        text = "".join(kernel(call("outer" if n % 2 else "small"), f"k{n}", "gfx900")
                       for n in range(12))
        text += function("outer", outer) + function("inner", "v_mov_b32 v70, 0\n")
        self.assemble("calls.o", text + function("small", "v_mov_b32 v7, 0\n"), "gfx900")
        for threads in "-j1", "-j4":
            findings = self.check(threads, "calls.o", status=1)["findings"]
            self.assertEqual([(f["function"], f["rule"]) for f in findings],
                             [(f"k{n}", "register-allocation") for n in range(1, 12, 2)])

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
