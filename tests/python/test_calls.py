"""check, sched, rank and fix on paths and bytes. They need no Triton."""

import json
import locale
import os
import pickle
import signal
import subprocess
import threading
import typing
import unittest
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import wavelint
from support import ROOT, ProgramTest, kernel, source

GOOD = ROOT / "samples" / "gemm.hsaco"
BAD = ROOT / "samples" / "gemm-early-read.hsaco"
EARLY_USE = "global_load_dword v1, v[2:3], off\nv_add_f32 v4, v1, v1\n"

# The sanitizer that launch.py preloads is for this process. In an assembler, it would not fit the
# limit on address space.
os.environ.pop("LD_PRELOAD", None)


class PackageTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.home)


class Reports(PackageTest):
    def test_they_are_the_programs(self) -> None:
        for command, status in [("check", 1), ("sched", 0), ("rank", 0)]:
            with self.subTest(command):
                report = getattr(wavelint, command)(GOOD, str(BAD))
                self.assertEqual(report.to_dict(), self.report(command, GOOD, BAD, status=status))
                self.assertEqual(str(report), self.wavelint(command, GOOD, BAD, status=None).stdout)
                self.assertEqual(report.status, status)

    def test_keys_are_attributes(self) -> None:
        report = wavelint.check(BAD)
        finding, = report.findings
        self.assertIsInstance(finding, wavelint.Finding)
        self.assertIsInstance(finding.cause.source, wavelint.Location)
        self.assertEqual((finding.rule, finding["fix"]), ("mfma-valu-read", "s_nop 1"))
        self.assertEqual((report.objects[0].target, report.summary.errors), ("gfx942", 1))
        self.assertIsNone(finding.distance)
        self.assertFalse(hasattr(finding, "rul"))
        self.assertEqual(pickle.loads(pickle.dumps(report)).findings, [finding])

    def test_declared_fields_are_those_of_the_schema(self) -> None:
        schema = json.loads((ROOT / "docs" / "report.schema.json").read_text())["$defs"]
        for name, kind in [("check", wavelint.CheckReport), ("finding", wavelint.Finding),
                           ("pattern", wavelint.Pattern), ("problem", wavelint.Problem)]:
            self.assertLessEqual(set(typing.get_type_hints(kind)), set(schema[name]["properties"]))

    def test_declared_fields_occur(self) -> None:
        function, = wavelint.sched(GOOD).functions
        build, = wavelint.rank(GOOD).builds
        for record in [function, function.loops[0], build, wavelint.check(GOOD).summary]:
            for name in typing.get_type_hints(type(record)).keys() - {"source"}:
                self.assertIn(name, record)

    def test_other_formats(self) -> None:
        self.assertEqual(json.loads(wavelint.check(BAD).render("sarif"))["version"], "2.1.0")
        self.assertRaisesRegex(wavelint.Error, "xml", wavelint.check(BAD).render, "xml")

    def test_a_file_that_has_changed_is_not_rendered_as_the_old_report(self) -> None:
        self.write("folder/k.co", BAD.read_bytes())
        reports = [wavelint.check("folder/k.co"), wavelint.check("folder")]
        self.write("folder/k.co", GOOD.read_bytes() + b"\0")
        for report in reports:
            self.assertRaisesRegex(wavelint.Error, "changed", report.render)
            self.assertIn("'errors': 1", str(report))


class Inputs(PackageTest):
    def test_every_kind(self) -> None:
        data = BAD.read_bytes()
        odd_name = self.write(os.fsdecode(b"\xff \n.co"), data)
        for given in [BAD, odd_name, data, bytearray(data), memoryview(data), [BAD], iter([data]),
                      BAD.with_suffix(".s")]:
            with self.subTest(type(given)):
                self.assertEqual(wavelint.check(given).findings[0].rule, "mfma-valu-read")

    def test_a_kernel_that_is_in_no_cache_brings_its_launch(self) -> None:
        def waves(shared: int) -> int:
            launch = SimpleNamespace(shared=shared, num_warps=1, warp_size=64)
            compiled = SimpleNamespace(asm={"hsaco": GOOD.read_bytes()}, metadata=launch)
            return wavelint.sched(compiled).functions[0].occupancy

        self.assertEqual((waves(0), waves(16384)), (8, 1))

    def test_what_cannot_be_checked_never_looks_clean(self) -> None:
        for command in [wavelint.check, wavelint.sched, wavelint.rank, wavelint.fix]:
            for given in [b"", b"\0\1\2", "absent.co", GOOD.read_bytes()[:200]]:
                with self.subTest(command=command.__name__, given=given[:9]):
                    self.assertRaises(wavelint.NotChecked, command, given)
        self.assertRaises(wavelint.NotChecked, wavelint.check, [])
        with self.assertWarnsRegex(wavelint.IncompleteWarning, "absent.co") as caught:
            report = wavelint.check(GOOD, "absent.co")
        self.assertEqual(caught.filename, __file__)
        self.assertEqual((report.passed, report.problems[0].path), (False, "absent.co"))

    def test_wrong_arguments(self) -> None:
        self.assertRaisesRegex(TypeError, "not int", wavelint.check, 3)
        self.assertRaisesRegex(ValueError, "null byte", wavelint.check, f"{GOOD}\0more")
        self.assertRaisesRegex(ValueError, "did you mean 'severity'", wavelint.check, GOOD,
                               severty="note")
        self.assertRaisesRegex(wavelint.Error, "absent", wavelint.check, GOOD, baseline="absent")


class Options(PackageTest):
    def test_kinds_of_value(self) -> None:
        self.assertTrue(wavelint.check(BAD, fail_on="never", target=None).passed)
        self.assertEqual(wavelint.check(BAD, disable=["wait-raw", "mfma-valu-read"]).findings, [])
        function, = wavelint.sched(GOOD, block=(32, 2), lds=16384, annotate=True).functions
        self.assertEqual(function.occupancy, 1)
        self.assertTrue(function.listing)

    def test_waivers_and_baselines(self) -> None:
        self.wavelint("check", "--write-baseline", "known.json", BAD)
        report = wavelint.check(BAD, baseline=self.home / "known.json")
        self.assertEqual((report.passed, report.summary.baselined), (True, 1))
        self.write(".wavelint.yaml", "version: 1\nwaivers:\n  - rule: mfma-valu-read\n")
        self.assertEqual(wavelint.check(BAD).summary.waived, 1)
        self.assertFalse(wavelint.check(BAD, no_waivers=True).passed)


class Fix(PackageTest):
    def test_a_binary(self) -> None:
        fixed = wavelint.fix(BAD.read_bytes())
        self.assertEqual((fixed.passed, fixed.guarded, fixed.unfixed), (True, 1, 0))
        self.assertTrue(wavelint.check(fixed).passed)
        self.assertEqual(wavelint.fix(GOOD).data, GOOD.read_bytes())

    def test_assembly(self) -> None:
        text = source(kernel(EARLY_USE))
        self.assertIn(b"s_waitcnt vmcnt(0)", wavelint.fix(self.write("k.s", text)).data)
        self.assertEqual(self.read("k.s"), text)


class Locale(PackageTest):
    def use_a_decimal_comma(self) -> None:
        self.write("map", "CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n")
        self.write("numbers", 'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep ""\n'
                   "grouping -1\nEND LC_NUMERIC\n")
        # Its status tells of the categories that are missing.
        subprocess.run(["localedef", "-c", "-f", "./map", "-i", "./numbers", "./comma"],
                       capture_output=True)
        self.addCleanup(locale.setlocale, locale.LC_NUMERIC, "C")
        with mock.patch.dict(os.environ, LOCPATH=str(self.home)):
            locale.setlocale(locale.LC_NUMERIC, "comma")

    def test_a_decimal_comma_changes_nothing(self) -> None:
        self.use_a_decimal_comma()
        paths = [GOOD] * 100  # enough for a second thread
        for command in "sched", "rank":
            with self.subTest(command):
                report = getattr(wavelint, command)(paths, jobs=2, threshold=2.5)
                self.assertEqual(report.to_dict(), self.report(command, *paths))
        with wavelint.watch_triton():  # which calls the library on this thread
            self.assertEqual(locale.localeconv()["decimal_point"], ",")


class Threads(PackageTest):
    def test_calls_at_once(self) -> None:
        with ThreadPoolExecutor(8) as pool:
            verdicts = list(pool.map(lambda path: wavelint.check(path).passed, [GOOD, BAD] * 20))
        self.assertEqual(verdicts, [True, False] * 20)

    def test_a_signal_interrupts_a_call(self) -> None:
        def interrupt() -> None:
            with open("pipe", "wb"):  # which returns once the library has opened it
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                interrupted.wait()

        os.mkfifo("pipe")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        interrupted = threading.Event()
        self.addCleanup(interrupted.set)
        threading.Thread(target=interrupt).start()
        self.assertRaises(KeyboardInterrupt, wavelint.check, "pipe")


if __name__ == "__main__":
    unittest.main()
