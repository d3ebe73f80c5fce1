"""fix on code objects, bundles and directories. LLVM's result for the text is the truth."""

import hashlib
import random
import re
import struct

from objects import MFMA, READ, SPECIAL, ObjectTest, random_kernel, sections
from support import kernel, source

BROKEN = source(kernel(f"{MFMA}\n{READ}"))
GUARDED = source(kernel(f"{MFMA}\ns_nop 6\n{READ}"))
CLEAN = source(kernel("v_nop"))


class Agreement(ObjectTest):
    def test_text_and_binary_get_the_same_guards(self) -> None:
        for target in SPECIAL:
            with self.subTest(target):
                rng = random.Random(target)
                text = source("".join(random_kernel(rng, target, f"k{n}") for n in range(100)),
                              target)
                options = ("--severity", "note")
                done = self.wavelint("fix", self.write("in.s", text), *options, status=None)
                self.assertGreater(len(done.stdout), len(text))
                for name in "k.o", "k.co":
                    self.wavelint("fix", "-i", self.make(name, text, target), *options,
                                  status=done.returncode)
                    self.assert_same_code(name, self.make("text-" + name, done.stdout, target))

    def test_every_guard_of_every_rule_can_be_encoded(self) -> None:
        examples: dict[str, list[str]] = {}
        for rule in self.report("rules"):
            example = rule.get("example")
            if example and not re.search(r"wave64|descriptor|^\s*\.a|\w:$",
                                         example["failing"], re.M):
                examples.setdefault(example["target"], []).append(example["failing"])
        # LLVM 22 cannot assemble this one, whose rule only says that the hazards are unpublished.
        self.assertEqual(len(examples.pop("gfx1310")), 1)
        for target, bodies in examples.items():
            with self.subTest(target):
                text = "".join(f".p2align 8\n.type k{n},@function\nk{n}:\n{body}s_endpgm\n"
                               f".size k{n}, .-k{n}\n" for n, body in enumerate(bodies))
                options = ("--severity", "note", "--target", target)
                done = self.wavelint("fix", "-i", self.write("k.s", text), *options, status=None)
                if target == "gfx1250-strict":
                    # No guard cures what its rules find, and LLVM 22 makes no objects for it.
                    self.assertEqual((done.returncode, self.read("k.s")), (1, text))
                    continue
                self.make("k.o", text, target)
                messages = self.wavelint("fix", "-i", "k.o", *options, status=None).stderr
                self.assertNotIn("needs an assembler", messages)
                self.make("text.o", self.read("k.s"), target)
                self.assertEqual(*(self.instructions(name) for name in ("k.o", "text.o")))

    def instructions(self, name: str) -> list[str]:
        return re.findall(r"^ +\w+:  (.*?)(?: +//.*)?$", self.wavelint("disasm", name).stdout, re.M)


class Tables(ObjectTest):
    """A compiled program without its waits, and with enough new ones to move its data."""

    def broken_program(self, target: str, *options: str) -> str:
        text = re.sub(r"\n\s*s_wait(cnt|_loadcnt|_kmcnt)\w* .*", "", self.compile(target, *options))
        filler = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n" * 1500
        return text.replace("\t.text\n", kernel(filler, "filler", target) + ".text\n", 1)

    def meaning(self, name: str) -> list[object]:
        """What a loader sees, with each address as an offset into its section."""
        parts = sections(self.load(name))
        starts = sorted((part.address, name) for name, part in parts.items() if part.address)

        def place(address: int) -> tuple[str, int]:
            start, section = max(pair for pair in [(0, ""), *starts] if pair[0] <= address)
            return section, address - start

        def numbers(section: str, layout: str) -> list[tuple[int, ...]]:
            return list(struct.iter_unpack(layout, parts[section].contents))

        code = self.wavelint("disasm", "--format", "asm", name).stdout
        names: dict[str, str] = {}
        code = re.sub(r"\.L\d+_\w+", lambda old: names.setdefault(old[0], f"L{len(names)}"), code)
        return [code.splitlines(),
                [(place(value), size) for *_, value, size in numbers(".dynsym", "<IBBHQQ")],
                [(place(at), kind, place(addend))
                 for at, kind, addend in numbers(".rela.dyn", "<QQq")],
                [(tag, place(value)) for tag, value in numbers(".dynamic", "<QQ")]]

    def assert_loadable(self, name: str) -> None:
        image = self.load(name)
        self.tool("llvm-readelf", "--all", name)
        table, count = struct.unpack_from("<Q", image, 32)[0], image[56]
        loads = [fields for n in range(count)
                 if (fields := struct.unpack_from("<IIQQQQQQ", image, table + 56 * n))[0] == 1]
        for (_, _, _, address, _, _, size, _), after in zip(loads, loads[1:]):
            self.assertLess((address + size - 1) // 4096, after[3] // 4096)
        for part in sections(image).values():
            if part.address and part.contents:
                self.assertTrue(any(part.address - address == part.offset - offset
                                    and 0 <= part.address - address <= size - len(part.contents)
                                    and (address - offset) % alignment == 0
                                    for _, _, offset, address, _, size, _, alignment in loads))

    def test_a_linked_and_a_relocatable_object(self) -> None:
        for target in "gfx803", "gfx942", "gfx1100", "gfx1201", "gfx1250":
            with self.subTest(target):
                text = self.broken_program(target)
                # The size of a kernel's first prefetch stays as it is.
                text = re.sub(r"(\.amdhsa_inst_pref_size) .*", r"\1 1", text)
                # Nor are loops and the padding at the end aligned anew.
                text = re.sub(r"\.p2alignl.*|\.p2align\s+6(?=\n\.LBB)", "", text)
                options = self.only_hazards
                guarded = self.wavelint("fix", self.write("in.s", text), *options).stdout
                expected = self.meaning(self.make("expected.co", guarded, target))
                self.wavelint("fix", "-i", self.make("k.co", text, target), *options)
                self.assertEqual(self.meaning("k.co"), expected)
                self.assert_loadable("k.co")
                self.wavelint("fix", "-i", self.make("k.o", text, target), *options)
                self.assertEqual(self.meaning(self.link("linked.co", "k.o")), expected)

    def test_debug_information_is_dropped_only_if_code_moves(self) -> None:
        text = self.broken_program("gfx942", "-g")
        for name in "k.o", "k.co":
            messages = self.wavelint("fix", "-i", self.make(name, text), status=None).stderr
            self.assertIn("debug information is dropped", messages)
            self.assertEqual(sections(self.load(name))[".debug_line"].contents, b"")
            self.tool("llvm-dwarfdump", "--verify", name)
        self.link("linked.co", "k.o")

        short = GUARDED.replace("s_nop 6", "s_nop 1")
        messages = self.wavelint("fix", "-i", self.assemble("g.o", short, "gfx942", "-g")).stderr
        self.assertNotIn("debug", messages)
        self.assertEqual(*(sections(self.load(name))[".debug_line"] for name in
                           ("g.o", self.assemble("expected.o", GUARDED, "gfx942", "-g"))))

    def test_a_stripped_object(self) -> None:
        self.tool("llvm-objcopy", "--strip-all", self.make("k.co", BROKEN))
        self.wavelint("fix", "-i", "k.co")
        self.assert_same_code("k.co", self.make("expected.co", GUARDED))
        self.assert_loadable("k.co")

    def test_without_section_headers_guards_are_only_tightened(self) -> None:
        text = source(kernel(f"{MFMA}\n{READ}\n{MFMA}\ns_nop 0\n{READ}"))
        self.tool("llvm-objcopy", "--strip-sections", self.make("k.co", text))
        messages = self.wavelint("fix", "-i", "k.co", status=1).stderr
        self.assertIn("no section headers", messages)
        self.assertIn("guarded 1 instruction; left 1 finding", messages)


class Places(ObjectTest):
    def test_a_callee_and_a_kernel_under_a_plain_label(self) -> None:
        call = ("s_getpc_b64 s[10:11]\ns_add_u32 s10, s10, f@rel32@lo+4\n"
                f"s_addc_u32 s11, s11, f@rel32@hi+12\n{MFMA}\ns_swappc_b64 s[30:31], s[10:11]")
        callee = (".text\n.type f,@function\nf:\ns_waitcnt 0\n{}s_setpc_b64 s[30:31]\n"
                  ".size f, .-f\n")
        plain = f".type k,@function\nk:\ns_endpgm\n.p2align 8\nsecond:\n{MFMA}\n{{}}s_endpgm\n"
        for text in kernel(call) + callee, plain:
            before = source(text.format(READ + "\n"))
            after = self.wavelint("fix", self.write("k.s", before), *self.only_hazards).stdout
            self.assertRegex(after, r"s_nop \d\n" + READ)
            self.wavelint("fix", "-i", self.make("k.co", before), *self.only_hazards)
            self.assert_same_code("k.co", self.make("expected.co", after))

    def test_a_finding_without_a_guard_is_left_and_fails(self) -> None:
        name = self.make("k.co", source(kernel("s_inst_prefetch 1", target="gfx1010"), "gfx1010"),
                         "gfx1010")
        messages = self.wavelint("fix", name, "-o", "out.co", status=1).stderr
        self.assertIn("not fixed: no inserted instruction", messages)
        self.assertEqual(self.load("out.co"), self.load(name))

    def test_the_cost_in_a_loop(self) -> None:
        loop = "loop:\nglobal_load_dword v1, v0, s[0:1]\n{}v_mov_b32 v2, v1\ns_cbranch_scc1 loop"
        cycles = [self.report("sched", self.make("k.co", source(kernel(loop.format(guard)))))
                  ["functions"][0]["loops"][0]["cycles"] for guard in ("s_waitcnt vmcnt(0)\n", "")]
        self.assertIn(f"k.co: the loop at k+0x0 goes from {cycles[1]} to {cycles[0]} cycles",
                      self.wavelint("fix", "-i", "k.co").stderr)


class Files(ObjectTest):
    IDS = "host-x86_64-unknown-linux-gnu," + ",".join(
        f"hipv4-amdgcn-amd-amdhsa--{target}" for target in ("gfx942", "gfx90a"))

    def bundler(self, *arguments: str) -> None:
        self.tool("clang-offload-bundler", "--type=o", f"--targets={self.IDS}", *arguments)

    def test_bundles(self) -> None:
        other = self.make("other.co", source(kernel("v_nop", target="gfx90a"), "gfx90a"), "gfx90a")
        files = self.write("host", ""), self.make("k.co", BROKEN), other
        inputs = [f"--input={name}" for name in files]
        self.wavelint("fix", "k.co", "-o", "expected.co")
        for options in [], ["--bundle-align=4096"], ["--compress"]:
            with self.subTest(options):
                self.bundler(*inputs, "--output=bundle", *options)
                self.wavelint("fix", "-i", "bundle")
                self.bundler("--unbundle", "--input=bundle", *(f"--output={n}" for n in "abc"))
                self.assertEqual([self.load(name) for name in "abc"],
                                 [b"", self.load("expected.co"), self.load(other)])
                self.wavelint("fix", "bundle", "-o", "again")
                self.assertEqual(self.load("again"), self.load("bundle"))

    def test_the_hash_of_a_compressed_bundle(self) -> None:
        files = self.write("host", ""), self.make("k.co", BROKEN), "k.co"
        inputs = [f"--input={name}" for name in files]
        for name, options in ("plain", []), ("packed", ["--compress"]):
            self.bundler(*inputs, f"--output={name}", *options)
            self.wavelint("fix", "-i", name)
        self.assertEqual(self.load("packed")[24:32], hashlib.md5(self.load("plain")).digest()[:8])

    def test_a_directory(self) -> None:
        self.write("in/deep/k.co", self.load(self.make("k.co", BROKEN)))
        self.write("in/clean.s", CLEAN)
        self.write("in/k.s", BROKEN)
        self.write("in/notes.txt", "no code")
        self.assert_refused("a directory needs", "fix", "in")
        self.assertIn("Binary file in/deep/k.co would change",
                      self.wavelint("fix", "--diff", "in", status=1).stdout)
        self.wavelint("fix", "in", "-o", "out")
        self.assertEqual((self.read("out/k.s"), self.read("out/clean.s")), (GUARDED, CLEAN))
        self.assertEqual(self.load("in/deep/k.co"), self.load("k.co"))
        self.wavelint("check", "out")
        self.wavelint("fix", "-i", "in/")
        self.assertEqual(self.load("in/deep/k.co"), self.load("out/deep/k.co"))

    def test_what_is_refused_leaves_no_output(self) -> None:
        image = self.load(self.make("k.co", BROKEN))
        self.tool("llvm-ar", "rc", "k.a", "k.co")
        self.assert_refused("--extract", "fix", "k.a", "-o", "out")
        self.assert_refused("cut.co", "fix", self.write("cut.co", image[:-100]), "-o", "out")
        self.assertFalse((self.home / "out").exists())
