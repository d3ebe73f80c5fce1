"""`wavelint run` through ROCm's real runtime, on the stand-in for its driver.

Usage: test_runtime.py LOADER [arguments for unittest]
"""

import json
import os
import shlex
import sys
import unittest
from typing import Any

import conda
from support import ROOT, WAVELINT, ProgramTest

# A sanitizer would bring in the system's C++ library, which is too old for that runtime.
LOAD = ["env", f"LD_LIBRARY_PATH={conda.PREFIX}/lib", os.path.abspath(sys.argv.pop(1)),
        "libhsa-runtime64.so.1"]
GOOD = (ROOT / "samples" / "gemm.hsaco").read_bytes()
BAD = (ROOT / "samples" / "gemm-early-read.hsaco").read_bytes()
WAYS = {"memory": "bad.co", "mapped": "bad.co", "file": "bad.co", "deprecated": "bad.co",
        "restart": "bad.co", "threads": "bad.co", "part": "fat", "part-by-minor": "fat",
        "mapped-part": "fat"}
TOPOLOGY = {
    "generation_id": "1\n",
    "system_properties": "platform_oem 0\n",
    "nodes/0/gpu_id": "0\n",
    "nodes/0/properties": "cpu_cores_count 1\nsimd_count 0\nmem_banks_count 1\n",
    "nodes/0/mem_banks/0/properties": "heap_type 0\nsize_in_bytes 1073741824\n",
}


def shell(*steps: str) -> str:
    return shlex.join([*LOAD, *steps])


class RuntimeTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        for name, text in TOPOLOGY.items():
            self.write("topology/" + name, text)
        self.write("good.co", GOOD)
        self.write("bad.co", BAD)
        self.write("fat", bytes(5000) + BAD)
        self.env = os.environ | {"STAND_IN_TOPOLOGY": str(self.home / "topology")}

    def run_command(self, *words: str, status: int) -> Any:
        return self.wavelint("run", *words, status=status, env=self.env)

    def run_report(self, *words: str, status: int) -> Any:
        self.run_command("--format", "json", "-o", "report.json", *words, status=status)
        return json.loads(self.read("report.json"))

    def given_to_runtime(self, *words: str, status: int) -> set[bytes]:
        """The runtime's loader writes out each code object that reaches it."""
        dumps = self.home / "dumps"
        dumps.mkdir(exist_ok=True)
        self.env["LOADER_OPTIONS_APPEND"] = "-dump-code -dump-dir=dumps"
        self.last = self.run_command(*words, status=status)
        found = {file.read_bytes() for file in dumps.iterdir()}
        for file in dumps.iterdir():
            file.unlink()
        return found


class Seeing(RuntimeTest):
    def test_reports_a_faulty_kernel(self) -> None:
        done = self.run_command("--", *LOAD, "memory", "good.co", "file", "bad.co", status=1)
        self.assertIn("error[mfma-valu-read]", done.stderr)
        self.assertIn(f"{self.home}/bad.co (gfx942) gemm_f16", done.stderr)
        self.assertRegex(done.stdout, r"^memory \w+\nfile \w+\n$")

    def test_every_way_of_loading_and_its_origin(self) -> None:
        for way, file in WAYS.items():
            with self.subTest(way):
                finding, = self.run_report("--", *LOAD, way, file, status=1)["findings"]
                if file == "fat":
                    self.assertEqual(finding["path"], f"{self.home}/fat#offset=0x1388")
                elif way in ("file", "mapped"):
                    self.assertEqual(finding["path"], f"{self.home}/bad.co")
                else:
                    self.assertRegex(finding["path"],
                                     r"^<memory \w{8} of loader\[\d+\], loaded by loader>$")

    def test_children_are_covered_and_an_object_counts_once(self) -> None:
        script = (f"{shell('memory', 'good.co')} & {shell('threads', 'bad.co')} & "
                  f"(cd topology; {shell('file', '../bad.co')}) & wait")
        summary = self.run_report("sh", "-c", script, status=1)["summary"]
        self.assertEqual((summary["objects"], summary["errors"]), (2, 1))

    def test_a_program_that_is_killed_is_still_reported(self) -> None:
        done = self.run_command("sh", "-c", shell("memory", "bad.co") + "; kill -KILL $$", status=1)
        self.assertIn("mfma-valu-read", done.stderr)
        self.assertIn("ended by a signal: Killed", done.stderr)

    def test_the_status_passes_through_unless_findings_fail(self) -> None:
        self.run_command("sh", "-c", shell("memory", "good.co") + "; exit 9", status=9)
        faulty = ["sh", "-c", shell("memory", "bad.co") + "; exit 9"]
        self.assertIn("exited with status 9", self.run_command(*faulty, status=1).stderr)
        self.run_command("--fail-on", "never", *faulty, status=9)

    def test_says_if_nothing_was_loaded(self) -> None:
        self.assertIn("loaded no code object", self.run_command(*LOAD, status=0).stderr)

    def test_baselines_and_waivers(self) -> None:
        self.run_command("--write-baseline", "known.json", *LOAD, "file", "bad.co", status=0)
        report = self.run_report("--baseline", "known.json", *LOAD, "memory", "bad.co", status=0)
        self.assertEqual(report["summary"]["baselined"], 1)
        self.write(".wavelint.yaml", "version: 1\nwaivers:\n  - rule: mfma-valu-read\n")
        self.assertEqual(self.run_report(*LOAD, "file", "bad.co", status=0)["summary"]["waived"], 1)
        self.run_command("--no-waivers", *LOAD, "file", "bad.co", status=1)

    def test_save(self) -> None:
        self.run_command("--save", "a/b", *LOAD, "memory", "good.co", "part", "fat", status=1)
        saved = {file.read_bytes(): file.with_suffix(".origin").read_text()
                 for file in (self.home / "a/b").glob("*.hsaco")}
        self.assertEqual(set(saved), {GOOD, BAD})
        self.assertEqual(saved[BAD], f"{self.home}/fat#offset=0x1388\n")
        self.assertEqual(self.report("check", "a/b", status=1)["summary"]["objects"], 2)

    def test_a_triton_kernel_is_traced_to_the_cache(self) -> None:
        self.write("jit.co", BAD + b"triton")
        self.write("cache[1]/KEY/gemm.hsaco", BAD + b"triton")
        self.write("cache[1]/KEY/gemm.json", '{"shared": 512}')
        self.write("cache[1]/EARLIER/gemm.hsaco", BAD + b"tritoN")
        report = self.run_report("--save", "kept", "env", f"TRITON_CACHE_DIR={self.home}/cache[1]",
                                 *LOAD, "memory", "jit.co", status=1)
        self.assertEqual(report["findings"][0]["path"], f"{self.home}/cache[1]/KEY/gemm.hsaco")
        self.assertEqual(len(list((self.home / "kept").glob("*.json"))), 1)

    def test_any_temporary_directory(self) -> None:
        folder = self.home / ('a "b\\ ' + "long" * 40)
        folder.mkdir()
        self.env["TMPDIR"] = str(folder)
        self.run_command(*LOAD, "memory", "bad.co", status=1)

    def test_a_run_inside_a_run(self) -> None:
        report = self.run_report(WAVELINT, "run", *LOAD, "part", "fat", status=1)
        self.assertEqual(report["summary"]["errors"], 1)


class Mending(RuntimeTest):
    def test_without_fix_the_runtime_gets_the_original(self) -> None:
        self.assertEqual(self.given_to_runtime(*LOAD, "memory", "bad.co", status=1), {BAD})

    def test_the_runtime_gets_a_clean_copy(self) -> None:
        for way, file in WAYS.items():
            with self.subTest(way):
                copy, = self.given_to_runtime("--fix", *LOAD, way, file, status=0)
                self.assertIn("error[mfma-valu-read]", self.last.stderr)
                self.assertIn("loaded a copy that guards 1 instruction", self.last.stderr)
                report = self.report("check", self.write("copy.co", copy))
                self.assertEqual((report["findings"], report["summary"]["functions"]), ([], 1))
                self.assertEqual((self.home / "bad.co").read_bytes(), BAD)

    def test_clean_and_waived_code_is_left_alone(self) -> None:
        self.write(".wavelint.yaml", "version: 1\nwaivers:\n  - rule: mfma-valu-read\n")
        self.assertEqual(self.given_to_runtime("--fix", *LOAD, "memory", "good.co", "memory",
                                               "bad.co", status=0), {GOOD, BAD})


class Faults(RuntimeTest):
    """Whatever goes wrong, the program prints what it does without wavelint."""

    def plain_output(self, script: str) -> str:
        return str(self.run_command("env", "-u", "HSA_TOOLS_LIB", "sh", "-c", script,
                                    status=0).stdout)

    def test_what_cannot_be_checked(self) -> None:
        unknown_processor = BAD[:48] + b"\xfd" + BAD[49:]
        script = shell("memory", self.write("empty", ""), "file", "empty",
                       "memory", self.write("future.co", unknown_processor))
        for options in [[], ["--fix"]]:
            done = self.run_command(*options, "sh", "-c", script, status=0)
            self.assertEqual(done.stdout, self.plain_output(script))
            self.assertIn("incomplete", done.stderr)
        self.run_command(*LOAD, "memory", "future.co", "memory", "bad.co", status=1)

    def test_no_room_to_keep_an_object(self) -> None:
        script = shell("memory", self.write("large.co", BAD + bytes(4 << 20)))
        self.env["WAVELINT"] = WAVELINT
        limited = f"ulimit -f 2048; exec $WAVELINT run --fix sh -c {shlex.quote(script)}"
        done = self.run_command("env", "-u", "HSA_TOOLS_LIB", "sh", "-c", limited, status=0)
        self.assertEqual(done.stdout, self.plain_output(script))
        self.assertIn("1 load could not be recorded", done.stderr)
        self.assertIn("incomplete", done.stderr)

    def test_wavelint_is_killed(self) -> None:
        self.env["TMPDIR"] = str(self.home)
        script = shell("memory", "bad.co")
        given = self.given_to_runtime("--fix", "sh", "-c", "kill -KILL $PPID; " + script, status=-9)
        self.assertEqual(given, {BAD})
        self.assertEqual(self.last.stdout, self.plain_output(script))

    def test_the_report_cannot_be_written(self) -> None:
        (self.home / "out").mkdir()
        done = self.run_command("-o", "out/report", "sh", "-c", "rmdir out; exit 5", status=5)
        self.assertIn("cannot write out/report", done.stderr)


if __name__ == "__main__":
    conda.require()
    unittest.main()
