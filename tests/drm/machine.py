"""Runs wavelint on a pretended machine, whose GPUs the stand-in in driver/ serves."""

import json
import os
import struct

from kernels import compiled
from support import ROOT, ProgramTest

STAND_IN = os.environ.get("STAND_IN", str(ROOT / "build/tests/drm/libstand-in-driver.so"))

# Besides these, a GPU may have:
#   integrated, sramecc, other_driver   1 or 0
#   virtual                             1 for a virtual function
#   pci_id, pci_revision                from which libdrm knows its name
#   open_error, power_error             an errno for opening the node, or for holding the clocks
#   fail_at                             the request that fails, counted from 1
#   spoiled_word                        a word of each command buffer to change, counted from 1
#   increments                          each dispatch adds 1 to the first byte of its first buffer
#   trouble_at                          the submission, counted from 1, that meets with:
#     hangs, skips_job, fault_address, reset_flags, or an errno as submit_error or fence_error
DEFAULTS = {
    "rings": 0xf, "xccs": 1, "vram_mib": 16384, "visible_mib": 16384, "reports_faults": 1,
    "counter_khz": 100000, "clock_mhz": 2000,
    # A kernel takes kernel_ns, and 0, 1, 2, 3 and 4 steps more in turn.
    "kernel_ns": 50000, "step_ns": 1000, "empty_ns": 3000,
}


def chip(version, family, revision, engines, units, **more):
    major, minor, patch = version
    return {"gc_version": major << 16 | minor << 8 | patch, "family": family,
            "revision": revision, "engines": engines, "units": units, **more}


GPUS = {
    "gfx900": chip((9, 0, 1), 141, 0x01, 4, 64, counter_khz=27000),
    "gfx908": chip((9, 4, 1), 141, 0x32, 8, 120, sramecc=1),
    "gfx90a": chip((9, 4, 2), 141, 0x3c, 8, 104, sramecc=1),
    "gfx942": chip((9, 4, 3), 141, 0x46, 4, 38, sramecc=1, xccs=8),
    "gfx950": chip((9, 5, 0), 141, 0x50, 4, 32, sramecc=1, xccs=8),
    "gfx1010": chip((10, 1, 10), 143, 0x01, 2, 40),
    "gfx1030": chip((10, 3, 0), 143, 0x28, 4, 80, pci_id=0x73bf, pci_revision=0xc0),
    "gfx1100": chip((11, 0, 0), 145, 0x01, 6, 96),
    "gfx1151": chip((11, 5, 1), 150, 0xc0, 2, 40, integrated=1, vram_mib=512),
    "gfx1201": chip((12, 0, 1), 152, 0x50, 4, 64),
}

AXPY = ("-k", "axpy", "--grid", "4", "--block", "128",
        "-a", "buf:2K", "-a", "buf:2K:random", "-a", "f32:1.5", "-a", "u32:500")
BRIEFLY = ("--warmup", "0", "--repeat", "1")


class MachineTest(ProgramTest):
    """Every run is checked for broken rules and for leaks. `self.log` is then what happened."""

    def node(self, index=0):
        return self.home / f"dev/dri/renderD{128 + index}"

    def install(self, target, index=0, **settings):
        """Makes or replaces a GPU."""
        settings = DEFAULTS | GPUS[target] | {"gfx": int(target[3:], 16)} | settings
        lines = "".join(f"{name}={value}\n" for name, value in settings.items())
        self.write(self.node(index), "stand-in GPU\n" + lines)

    def prepare(self, target, *options, **settings):
        """Makes one GPU, and k.hsaco with kernels for it."""
        self.install(target, **settings)
        self.write("k.hsaco", compiled(target, *options))

    def wavelint(self, *arguments, status=0, may_violate=False, **options):
        self.write("log", "")
        # The sanitizer's library need not come first, as the stand-in replaces no allocator.
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        environment = os.environ | {"LD_PRELOAD": STAND_IN, "STAND_IN_ROOT": str(self.home),
                                    "ASAN_OPTIONS": sanitizer}
        done = super().wavelint(*arguments, status=None, env=environment, **options)
        self.log = [json.loads(line) for line in self.read("log").splitlines()]
        if not may_violate:
            self.assertEqual(self.events("violation"), [])
        self.assertIn(done.returncode, (0, 1, 2) if status is None else (status,), done.stderr)
        if self.events("map"):
            self.assertTrue(self.events("exit"), "the stand-in did not look for leaks")
        return done

    def time(self, *arguments, **options):
        return self.wavelint("time", "k.hsaco", *arguments, **options)

    def timed(self, *arguments):
        return self.report("time", "k.hsaco", *arguments)

    def assert_not_run(self, message, *arguments, status=2):
        done = self.time(*arguments, status=status)
        self.assertIn(message, done.stderr)
        self.assertEqual((done.stdout, self.events("submission")), ("", []))
        return done.stderr

    def events(self, name):
        return [event for event in self.log if event["event"] == name]

    def dispatches(self):
        """Those of the kernel, without the empty ones."""
        every = self.events("dispatch")
        return [dispatch for dispatch in every if dispatch["entry"] == every[0]["entry"]]

    def mapping(self, address):
        [found] = [mapping for mapping in self.events("map")
                   if 0 <= address - mapping["address"] < mapping["size"]]
        return found

    def memory(self, address, size):
        """What the first GPU's memory held at the end."""
        mapping = self.mapping(address)
        with open(self.node(), "rb") as node:
            node.seek(mapping["offset"] + address - mapping["address"])
            return node.read(size)

    def kernarg(self, layout, offset=0):
        """Unpacks a part of the kernarg segment."""
        address = self.dispatches()[0]["kernarg"] + offset
        return struct.unpack("<" + layout, self.memory(address, struct.calcsize("<" + layout)))
