"""Finding GPUs, and the code that fits them."""

import errno
import subprocess
from pathlib import Path

from kernels import CLANG, PRELOAD, compiled
from machine import AXPY, BRIEFLY, GPUS, MachineTest
from support import WAVELINT


class Devices(MachineTest):
    def targets(self):
        return [device["target"] for device in self.report("devices")["devices"]]

    def link(self, index, name, target):
        path = self.home / "sys/class/drm" / self.node(index).name / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def assert_both_refuse(self, message):
        done = self.wavelint("devices", status=2)
        self.assertIn(message, done.stdout + done.stderr)
        self.assert_not_run(message, *AXPY)

    def test_each_generation_is_named(self):
        for index, target in enumerate(GPUS):
            self.install(target, index)
        self.assertEqual(self.targets(), list(GPUS))

    def test_a_kernel_without_versions_of_the_core(self):
        older = ["gfx900", "gfx908", "gfx90a", "gfx1010", "gfx1030"]
        for index, target in enumerate(older):
            self.install(target, index, gc_version=0)
        self.assertEqual(self.targets(), older)

    def test_the_text(self):
        self.install("gfx1030")
        self.install("gfx942", 1)
        self.link(0, "device", "../../../0000:03:00.0")
        text = self.wavelint("devices").stdout
        self.assertRegex(text, r"0: gfx1030, AMD Radeon RX 6900 XT \(/dev/dri/renderD128\)\n"
                               r" +80 compute units, up to 2100 MHz, 16384 MiB, at 0000:03:00.0\n")
        self.assertIn("one XCC, 38 of the 304 compute units", text)

    def test_nodes_without_an_amd_gpu_are_passed_over(self):
        self.install("gfx900", 0, other_driver=1)
        self.install("gfx900", 1, open_error=errno.EACCES)
        self.link(1, "device/driver", "../../bus/pci/drivers/nvidia")
        self.install("gfx942", 2, open_error=errno.ENOENT)
        self.install("gfx1100", 3)
        self.link(3, "device/driver", "../../bus/pci/drivers/amdgpu")
        self.assertEqual(self.targets(), ["gfx1100"])

    def test_no_gpu(self):
        self.write("k.hsaco", compiled("gfx942"))
        self.assert_both_refuse("amdgpu driver is loaded")
        self.assertEqual(self.report("devices", status=2)["devices"], [])

    def test_gpus_that_cannot_be_used(self):
        for message, settings in [
            ("usermod -aG render", {"open_error": errno.EACCES}),
            ("no compute ring; load amdgpu without", {"rings": 0}),
            ("no timestamp rate", {"counter_khz": 0}),
            ("not on gfx1250", {"gc_version": 0x0c0100}),
            ("unknown chip (family 141, graphics core 9.9.0)", {"gc_version": 0x090900}),
            ("unknown chip (family 130", {"gc_version": 0, "family": 130}),
        ]:
            with self.subTest(message=message):
                self.prepare("gfx942", **settings)
                self.assert_both_refuse(message)

    def test_a_wrong_target(self):
        self.prepare("gfx942")
        self.install("gfx1100")
        self.assertIn("gfx1100", self.assert_not_run("has code for gfx942, but no GPU", *AXPY))

    def test_code_that_needs_sramecc_off(self):
        self.install("gfx90a")
        self.write("k.hsaco", compiled("gfx90a:sramecc-"))
        self.assert_not_run("with sramecc+", *AXPY)
        self.install("gfx90a", sramecc=0)
        self.time(*AXPY, *BRIEFLY)

    def test_the_first_gpu_with_code_is_taken(self):
        self.prepare("gfx1100", rings=0)
        for index, target in [(1, "gfx1151"), (2, "gfx1100"), (3, "gfx1100")]:
            self.install(target, index)
        for options, node in [((), "130"), (("--device", "3"), "131"),
                              (("--device", "/dev/dri/renderD131"), "131")]:
            self.assertEqual(self.timed(*AXPY, *BRIEFLY, *options)["device"]["path"],
                             "/dev/dri/renderD" + node)
        self.assert_not_run("no compute ring", *AXPY, "--device", "0")
        self.assert_not_run("there is no device '4'", *AXPY, "--device", "4")
        self.assert_not_run("not a render node", *AXPY, "--device", "k.hsaco")
        self.assert_not_run("No such file", *AXPY, "--device", "absent")

    def test_the_best_code_is_taken_from_a_bundle(self):
        targets = ["gfx11-generic", "gfx1100", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942"]
        inputs = [self.write(f"{i}.o", compiled(target)) for i, target in enumerate(targets)]
        # It looks for llvm-objcopy beside the path that it was started by.
        bundler = Path(CLANG).with_name("clang-offload-bundler-22").resolve()
        subprocess.run([bundler, "-type=bc",
                        "-targets=" + ",".join("hipv4-amdgcn-amd-amdhsa--" + target
                                               for target in targets),
                        *(f"-input={name}" for name in inputs), "-output=k.hsaco"],
                       cwd=self.home, check=True)
        for gpu, target in [("gfx1100", "gfx1100"), ("gfx1151", "gfx11-generic"),
                            ("gfx90a", "gfx90a:xnack-"), ("gfx942", "gfx942")]:
            self.install(gpu)
            self.assertEqual(self.timed(*AXPY, *BRIEFLY)["target"], target)

    def test_a_kernel_that_is_there_twice(self):
        self.install("gfx942")
        self.write("cache/a.hsaco", compiled("gfx942"))
        self.write("cache/b.hsaco", compiled("gfx942", *PRELOAD))
        report = self.report("time", "cache", *AXPY, *BRIEFLY)
        self.assertEqual(report["path"], "cache/a.hsaco")
        self.assertIn("2 code objects have a kernel of this name", " ".join(report["notes"]))

    def test_help_says_that_no_real_gpu_has_run_this(self):
        for command in ["time", "devices"]:
            words = " ".join(self.wavelint(command, "--help").stdout.split())
            self.assertIn("not yet run on a real GPU", words)

    def test_other_commands_do_not_need_libdrm(self):
        dynamic = subprocess.check_output(["readelf", "-d", WAVELINT], text=True)
        self.assertIn("libc.so", dynamic)
        self.assertNotIn("libdrm", dynamic)
