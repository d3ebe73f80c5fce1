"""Runs real kernels on every usable GPU, and checks what they compute. Skipped without one.

    meson test -C build --suite hardware --verbose
"""

import json
import struct
import subprocess
import sys
import unittest

from kernels import PRELOAD, UNLINKED, WAVE64, compiled
from support import WAVELINT, ProgramTest

SKIPPED = 77  # for meson
ITEMS = range(256)
GRID = ("--grid", "2", "--block", "128")


def packed(code, numbers):
    return b"".join(struct.pack("<" + code, number) for number in numbers)


class Hardware(ProgramTest):
    device = {}

    def assert_output(self, wanted, name, geometry, *values, save="0", build=()):
        self.write("k.hsaco", compiled(self.device["target"], *build))
        report = self.report("time", "k.hsaco", "--device", self.device["path"], "-k", name,
                             *geometry, *(word for value in values for word in ("-a", value)),
                             "--save", f"{save}=out", "--warmup", "0", "--repeat", "2")
        self.assertEqual((self.home / "out").read_bytes(), wanted)
        self.assertGreater(report["time"]["minimum_ns"], 0)

    def assert_axpy(self, *build):
        self.write("y", packed("f", ITEMS))
        self.write("x", packed("f", [3 * i for i in ITEMS]))
        wanted = packed("f", [2.5 * i if i < 250 else i for i in ITEMS])
        self.assert_output(wanted, "axpy", GRID, "file:y", "file:x", "f32:0.5", "u32:250",
                           build=build)

    def assert_spill(self, *build):
        wanted = packed("I", [100 * i + (3 * i & 31) for i in ITEMS])
        self.assert_output(wanted, "spill", GRID, "buf:1K", "u32:3", build=build)

    def assert_look_up(self, *build):
        wanted = packed("I", [i & 7 if i & 6 else 0x600d0000 + (i & 1) for i in ITEMS])
        self.assert_output(wanted, "look_up", GRID, "buf:1K", build=build)

    def test_buffers_and_numbers(self):
        self.assert_axpy()

    def test_ids_in_three_dimensions(self):
        self.assert_output(packed("I", range(1, 769)), "identify", ("--grid", "2,3,2"), "buf:3K")

    def test_dispatch_packet_and_hidden_arguments(self):
        wanted = struct.pack("<6H3I", 2, 2, 8, 4, 1, 0, 16, 12, 1)
        wanted += struct.pack("<3I6HI", 2, 3, 1, 8, 4, 1, 0, 0, 0, 2)
        self.assert_output(wanted, "describe", ("--grid", "2,3", "--block", "8,4"), "buf:52")

    def test_lds(self):
        self.write("data", packed("I", ITEMS))
        wanted = packed("I", [(i ^ 127) + 1000 * (~i & 127) for i in ITEMS])
        self.assert_output(wanted, "reverse", GRID, "file:data", "lds:512")

    def test_scratch(self):
        self.assert_spill()

    def test_a_struct(self):
        self.assert_output(packed("i", [9 * i + 2 for i in ITEMS]), "unpack", GRID,
                           "struct:i8:-3,buf:1K,i16:9", "i64:5", save="0.1")

    def test_relocations(self):
        self.assert_look_up()

    def test_an_object_that_is_not_linked(self):
        self.assert_look_up(*UNLINKED)

    def test_calls_and_a_dynamic_stack(self):
        self.assert_output(packed("I", [0, 0, 1, 3, 6, 10, 15, 21] * 32), "reserve", GRID, "buf:1K")

    def test_preloaded_arguments(self):
        if self.device["target"] not in ("gfx90a", "gfx942", "gfx950"):
            self.skipTest("this GPU does not preload")
        self.assert_axpy(*PRELOAD)

    def test_wave64(self):
        if self.device["target"].startswith("gfx9"):
            self.skipTest("this GPU has no other wave size")
        self.assert_spill(*WAVE64)


def main():
    listing = subprocess.run([WAVELINT, "devices", "--format", "json"], stdout=subprocess.PIPE)
    devices = [device for device in json.loads(listing.stdout)["devices"] if device["usable"]]
    for device in devices:
        print(device["target"], device["name"], device["path"], flush=True)
        Hardware.device = device
        # It stops at the first failure, which may have been a reset.
        if not unittest.main(exit=False, verbosity=2, failfast=True).result.wasSuccessful():
            return 1
    return 0 if devices else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
