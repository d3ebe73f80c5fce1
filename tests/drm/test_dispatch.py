"""What reaches the GPU, in each generation. The stand-in checks the registers as it goes."""

import struct

from kernels import PRELOAD, UNLINKED, WAVE64
from machine import AXPY, BRIEFLY, GPUS, MachineTest
from support import kernel, source

VRAM, GTT = 4, 2
SPILL = ("-k", "spill", "--block", "256", "-a", "buf:4K", "-a", "u32:3", *BRIEFLY)
ONE_BUFFER = ("--grid", "1", "--block", "64", "-a", "buf:4K", *BRIEFLY)


def is_rdna(target):
    return len(target) == len("gfx1100")


class Dispatch(MachineTest):
    def each(self, check, *options, targets=GPUS):
        for target in targets:
            with self.subTest(target=target):
                self.prepare(target, *options)
                check(target)

    def test_arguments_and_geometry(self):
        def check(target):
            self.time(*AXPY, *BRIEFLY)
            first = self.dispatches()[0]
            self.assertEqual((first["grid"], first["block"]), ([4, 1, 1], [128, 1, 1]))
            self.assertEqual(first["lanes"], 32 if is_rdna(target) else 64)
            y, x, a, n = self.kernarg("QQfI")
            self.assertEqual((a, n), (1.5, 500))
            self.assertEqual(self.memory(y, 2048), bytes(2048))
            self.assertGreater(len(set(self.memory(x, 2048))), 200)
            domains = VRAM | GTT if GPUS[target].get("integrated") else VRAM
            self.assertEqual([self.mapping(each)["domains"] for each in (x, y)], [domains] * 2)
        self.each(check)

    def test_hidden_arguments_and_the_dispatch_packet(self):
        def check(_):
            self.time("-k", "describe", "--grid", "5,6", "--block", "8,4,2", "-a", "buf:1K",
                      *BRIEFLY)
            self.assertEqual(self.kernarg("3I6H", 8), (5, 6, 1, 8, 4, 2, 0, 0, 0))
            self.assertEqual(self.kernarg("3QH", 8 + 40), (0, 0, 0, 3))
        self.each(check)

    def test_static_and_dynamic_lds(self):
        def check(target):
            self.time("-k", "reverse", "--grid", "2", "--block", "128", "-a", "buf:1K",
                      "-a", "lds:512", "--lds", "1001", *BRIEFLY)
            # 520 static bytes, then the 1001, then the argument's at its alignment of 4.
            self.assertEqual(self.kernarg("I", 8), (1524,))
            allocated = 2560 if target == "gfx950" else 2048
            self.assertEqual(self.dispatches()[0]["lds_bytes"], allocated)
        self.each(check)

    def test_all_the_lds_and_no_more(self):
        def check(target):
            most = 163840 if target == "gfx950" else 65536
            self.time(*AXPY, *BRIEFLY, "--lds", str(most))
            self.assertEqual(self.dispatches()[0]["lds_bytes"], most)
            self.assert_not_run(f"a workgroup has {most}", *AXPY, "--lds", str(most + 1))
        self.each(check, targets=["gfx942", "gfx950", "gfx1201"])

    def test_scratch_for_every_resident_wave(self):
        def check(target):
            self.time(*SPILL, "--grid", "10000")
            first = self.dispatches()[0]
            self.assertIn(first["scratch_per_lane"], range(160, 200))
            self.assertIn(first["scratch_waves"] - 32 * GPUS[target]["units"], range(32 * 8))
        self.each(check)

    def test_a_small_grid_gets_little_scratch(self):
        def check(target):
            self.time(*SPILL, "--grid", "1")
            first = self.dispatches()[0]
            self.assertEqual(first["scratch_waves"] * first["lanes"], 256 * GPUS[target]["engines"])
        self.each(check, targets=["gfx90a", "gfx1100"])

    def test_scratch_that_does_not_fit(self):
        self.prepare("gfx942", vram_mib=16)
        self.assertIn("room for fewer waves", self.time(*SPILL, "--grid", "10000").stdout)
        self.assertLess(self.dispatches()[0]["scratch_waves"], 400)
        self.prepare("gfx942")
        self.assert_not_run("scratch for each work-item are too many", "-k", "reserve",
                            *ONE_BUFFER, "--stack", "128K")

    def test_a_dynamic_stack_is_added(self):
        def check(_):
            self.time("-k", "reserve", *ONE_BUFFER, "--stack", "4K")
            self.assertIn(self.dispatches()[0]["scratch_per_lane"], range(4096, 4200))
        self.each(check, targets=["gfx900", "gfx942", "gfx1030", "gfx1201"])

    def test_wave64_on_rdna(self):
        def check(_):
            self.time(*SPILL, "--grid", "3")
            self.assertEqual(self.dispatches()[0]["lanes"], 64)
        self.each(check, *WAVE64, targets=["gfx1030", "gfx1100", "gfx1201"])

    def test_preloaded_arguments(self):
        def check(_):
            self.time(*AXPY, *BRIEFLY)
            self.assertGreaterEqual(self.dispatches()[0]["preloaded"], 6)
        self.each(check, *PRELOAD, targets=["gfx90a", "gfx942", "gfx950"])

    def assert_tables_are_relocated(self, _):
        self.time("-k", "look_up", *ONE_BUFFER)
        code = self.mapping(self.dispatches()[0]["entry"])
        image = self.memory(code["address"], code["size"])
        tables = [code["address"] + image.index(struct.pack("<II", 0x600d0000 + odd, 2 + odd))
                  for odd in (0, 1)]
        self.assertIn(struct.pack("<QQ", *tables), image)

    def test_relocations(self):
        self.each(self.assert_tables_are_relocated, targets=["gfx900", "gfx1201"])

    def test_an_object_that_is_not_linked(self):
        self.each(self.assert_tables_are_relocated, *UNLINKED, targets=["gfx942", "gfx1100"])

    def test_addresses_relative_to_the_code(self):
        self.install("gfx942")
        self.write("k.s", source(kernel("""
            s_getpc_b64 s[0:1]
            s_add_u32 s0, s0, word@rel32@lo+4
            s_addc_u32 s1, s1, word@rel32@hi+12
            s_getpc_b64 s[2:3]
            s_add_u32 s2, s2, word@gotpcrel32@lo+4
            s_addc_u32 s3, s3, word@gotpcrel32@hi+12
        """) + '.data\n.zero 24\n.globl word\nword: .ascii "here"\n'))
        self.wavelint("time", "k.s", "--grid", "1", "--block", "64", *BRIEFLY)
        entry = self.dispatches()[0]["entry"]
        words = struct.unpack("<10I", self.memory(entry, 40))
        direct = (entry + 4 + words[2] + (words[4] << 32)) % 2**64
        slot = (entry + 24 + words[7] + (words[9] << 32)) % 2**64
        self.assertEqual(self.memory(direct, 4), b"here")
        self.assertEqual(self.memory(slot, 8), struct.pack("<Q", direct))

    def test_every_user_sgpr(self):
        wanted = "".join(f".amdhsa_user_sgpr_{name} 1\n" for name in [
            "private_segment_buffer", "dispatch_ptr", "queue_ptr", "kernarg_segment_ptr",
            "dispatch_id", "flat_scratch_init", "private_segment_size"])
        wanted += (".amdhsa_private_segment_fixed_size 20\n"
                   ".amdhsa_system_sgpr_private_segment_wavefront_offset 1\n.end_amdhsa_kernel")

        def check(target):
            text = kernel("s_nop 0", target=target).replace(".end_amdhsa_kernel", wanted)
            self.assemble("k.hsaco", text, target)
            self.time("--grid", "2", "--block", "64", "-a", "u8:7", "-a", "u64:9", *BRIEFLY)
            self.assertEqual(self.kernarg("B7xQ"), (7, 9))
        self.each(check, targets=["gfx900", "gfx90a", "gfx1030"])

    def test_the_stand_in_notices_a_change_to_any_word(self):
        """So that a pass of the other tests means something."""
        arguments = (*SPILL, "--grid", "2")
        self.prepare("gfx1100")
        self.time(*arguments)
        for word in range(1, self.events("submission")[0]["dwords"] + 1):
            self.install("gfx1100", spoiled_word=word)
            with self.subTest(word=word):
                self.time(*arguments, status=None, may_violate=True)
                self.assertTrue(self.events("violation") or
                                self.dispatches()[0]["grid"] != [2, 1, 1])
