"""Times every command and the library, beside the tools that do the nearest job.

    meson test -C build --benchmark --verbose
    meson test -C build --benchmark --verbose own --test-args '--input /opt/rocm/lib'

Times are the least CPU time of several runs, on one thread, unless a table says otherwise.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import inputs
import measure

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
CHECK_FORMATS = ["text", "json", "sarif", "github", "gcc"]
SCHED_FORMATS = ["text", "json", "html"]
COPIES = 100
TEXTS = 2000
# A real library may hold something that cannot be checked, such as gfx7 code.
ANY_STATUS = (0, 1, 2)
# Ten times the input may cost this many times more, as caches fill, before it is marked.
LINEAR_ENOUGH = 14


def duration(seconds):
    for unit, scale in ("s", 1), ("ms", 1e3), ("us", 1e6):
        if seconds * scale >= 1 or unit == "us":
            return f"{seconds * scale:.3g} {unit}"


class Benchmark:
    def __init__(self, build, paths):
        self.wavelint = build / "wavelint"
        self.tools = build / "tests" / "benchmark"
        self.folder = self.tools / "inputs"
        self.folder.mkdir(exist_ok=True)
        self.paths = paths
        self.failures = 0

    def peer(self, *command):
        return measure.cost(self.tools / "stopwatch", command, (0,)).cpu

    def cost(self, words, *paths, statuses=(0, 1)):
        command = [self.wavelint, *words.split(), *paths]
        return measure.cost(self.tools / "stopwatch", command, statuses)

    def row(self, name, describe):
        try:
            text = describe()
        except measure.Failed as failure:
            self.failures += 1
            text = f"FAILED {failure}"
        print(f"  {name:<44}{text}", flush=True)

    def beside(self, name, seconds, peer_name, peer_seconds):
        def describe():
            ours = seconds()
            return (f"{duration(ours):>9}  {peer_name:<16}{duration(peer_seconds):>9}"
                    f"  {peer_seconds / ours:8.2f} times as fast")
        self.row(name, describe)

    def compare(self, words, paths, peer_name, peer_seconds, statuses=(0, 1)):
        self.beside(words, lambda: self.cost(words, *paths, statuses=statuses).cpu,
                    peer_name, peer_seconds)

    def library(self, file, runs, peer_name, peer_seconds):
        self.beside("wl_lint_buffer()",
                    lambda: measure.library_seconds(self.tools / "library_call", file, runs),
                    peer_name, peer_seconds)

    def mca_seconds(self, assembly, target):
        """llvm-mca takes bare instructions, and cannot follow branches."""
        lines = re.findall(r"^\t(?!s_endpgm|s_\w*branch)[a-z].*\n", assembly.read_text(), re.M)
        bare = inputs.save(self.folder, "mca", ".s", "".join(lines))
        return self.peer("llvm-mca-22", f"-mtriple={inputs.TRIPLE}", f"-mcpu={target}",
                         "-iterations=1", "-all-views=false", "-summary-view",
                         "-skip-unsupported-instructions=any", bare)

    def text_input(self, assembly, target):
        assembling = self.peer("llvm-mc-22", f"-triple={inputs.TRIPLE}", f"-mcpu={target}",
                               "-filetype=obj", assembly)
        self.beside("check, from assembly", lambda: self.cost("check -j1", assembly).cpu,
                    "llvm-mc", assembling)
        self.compare("fix", [assembly], "llvm-mc", assembling)

    def small(self):
        file = SAMPLES / "gemm-early-read.hsaco"
        print("One small kernel, from start to exit")
        readelf = self.peer("readelf", "-h", file)
        for form in CHECK_FORMATS:
            self.compare(f"check --format {form}", [file], "readelf -h", readelf)
        for words in "list", "list --format json":
            self.compare(words, [file], "readelf -h", readelf)
        self.compare("diff", [SAMPLES / "gemm.hsaco", file], "readelf -h", readelf)
        for words in "rules", "rules --format json", "explain mfma-valu-read":
            self.compare(words, [], "readelf -h", readelf)
        self.compare("devices", [], "readelf -h", readelf, statuses=(0, 2))
        self.library(file, 2000, "readelf -h", readelf)
        self.compare("disasm", [file], "llvm-objdump", self.peer("llvm-objdump-22", "-d", file))
        mca = self.mca_seconds(file.with_suffix(".s"), "gfx942")
        for form in SCHED_FORMATS:
            self.compare(f"sched --format {form}", [file], "llvm-mca", mca)
        self.text_input(file.with_suffix(".s"), "gfx942")
        print("  `time` is left out: its cost is that of the kernel on the GPU.")

    def large(self):
        for target in "gfx942", "gfx1100", "gfx1201":
            mir, assembly, file = inputs.compiled(self.folder, target)
            count = len(re.findall(r"^\t[a-z]", assembly.read_text(), re.M))
            print(f"{count:,} compiled instructions for {target}, from start to exit")
            passes = measure.llvm_pass_seconds(mir, target)
            for form in CHECK_FORMATS:
                self.compare(f"check -j1 --format {form}", [file], "LLVM's passes", passes)
            self.compare("check -j1 --severity note", [file], "LLVM's passes", passes)
            self.library(file, 20, "LLVM's passes", passes)
            self.compare("disasm -j1", [file], "llvm-objdump",
                         self.peer("llvm-objdump-22", "-d", file))
            self.compare("list -j1", [file], "llvm-readelf -n",
                         self.peer("llvm-readelf-22", "--notes", file))
            mca = self.mca_seconds(assembly, target)
            for form in SCHED_FORMATS:
                self.compare(f"sched -j1 --format {form}", [file], "llvm-mca", mca)
            self.compare("diff -j1", [file, file], "llvm-mca, twice", 2 * mca)
            self.text_input(assembly, target)

    def ratio(self, name, seconds, check):
        def describe():
            ours = seconds()
            return f"{duration(ours):>9}  {ours / check:6.2f} times check"
        self.row(name, describe)

    def against_check(self, path):
        """Every command that takes a whole library."""
        def seconds(words, *paths):
            return self.cost(words, *paths, path, statuses=ANY_STATUS).cpu

        check = seconds("check -j1")
        baseline = self.folder / "baseline.json"
        baseline.unlink(missing_ok=True)
        for words, *before in [
            *([f"check -j1 --format {form}"] for form in CHECK_FORMATS),
            ["check -j1 --severity note"], ["check -j1 --write-baseline", baseline],
            ["check -j1 --baseline", baseline], ["list -j1"], ["disasm -j1"],
            *([f"sched -j1 --format {form}"] for form in SCHED_FORMATS), ["sched -j1 --by-line"],
            ["diff -j1", path], ["rank -j1"], ["fix --diff"],
        ]:
            self.ratio(words, partial(seconds, words, *before), check)
        return check

    def commands(self):
        build = self.wavelint.parent
        for title, file in [
            ("One small kernel", SAMPLES / "gemm-early-read.hsaco"),
            ("Compiled kernels", inputs.compiled(self.folder, "gfx942")[2]),
            ("A kernel with 10,000 findings", inputs.shape(self.folder, "findings", 10_000)[1]),
        ]:
            print(f"{title}, against the default check")
            check = self.against_check(file)
            self.ratio("disasm --format asm",
                       lambda: self.cost("disasm --format asm", file).cpu, check)
            self.ratio("wl_lint_buffer()",
                       partial(measure.library_seconds, self.tools / "library_call", file, 20),
                       check)
            for function in "check", "sched", "fix":
                self.ratio(f"wavelint.{function}() in Python",
                           partial(measure.python_seconds, build / "python", function, file), check)

    def texts(self):
        print(f"{TEXTS:,} small assembly files, with the assembler's time")
        directory = self.folder / "texts"
        directory.mkdir(exist_ok=True)
        text = (SAMPLES / "gemm.s").read_text()
        for number in range(TEXTS):
            (directory / f"{number}.s").write_text(text.replace("gemm_f16", f"k{number}"))
        one = self.peer("llvm-mc-22", f"-triple={inputs.TRIPLE}", "-mcpu=gfx942", "-filetype=obj",
                        directory / "0.s")
        for words in "check -j1", "fix --diff":
            self.compare(words, [directory], "llvm-mc on each", TEXTS * one)
        self.two_threads("check, in wall time", directory)

    def two_threads(self, name, path, statuses=(0, 1)):
        def describe():
            one, two = (self.cost(f"check -j{jobs}", path, statuses=statuses) for jobs in (1, 2))
            own = measure.own_megabytes([self.wavelint, "check", "-j2", path])
            return (f"-j1 {duration(one.wall):>9}  -j2 {duration(two.wall):>9}"
                    f"  {one.wall / two.wall:5.2f} times as fast, {own:.0f} MB beside mapped files")
        self.row(name, describe)

    def threads(self):
        processors = len(os.sched_getaffinity(0))
        print(f"Two threads against one, in wall time, on {processors} processors")
        file = inputs.compiled(self.folder, "gfx942")[2]
        directory = self.folder / "directory"
        directory.mkdir(exist_ok=True)
        for copy in range(COPIES):
            shutil.copy(file, directory / f"{copy}.hsaco")
        archive = self.folder / "library.a"
        archive.unlink(missing_ok=True)
        subprocess.run(["ar", "qcS", archive, *sorted(directory.iterdir())], check=True)
        self.two_threads(f"a directory of {COPIES} code objects", directory)
        self.two_threads("an archive of the same", archive)
        self.two_threads("one code object of 100,000 kernels",
                         inputs.shape(self.folder, "kernels", 100_000)[1])

    def growth(self, words, tenth, whole, name=None):
        def describe():
            small, large = self.cost(words, tenth), self.cost(words, whole)
            time, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
            mark = "  NOT LINEAR" if max(time, memory) > LINEAR_ENOUGH else ""
            return (f"{duration(large.cpu):>9} ({time:5.1f} times)"
                    f"  {large.megabytes:6.0f} MB ({memory:4.1f} times){mark}")
        self.row(name or words, describe)

    def scaling(self):
        for name, (_, size) in inputs.SHAPES.items():
            print(f"{size:,} {name}: time and peak memory, against a tenth as many")
            texts, files = zip(*(inputs.shape(self.folder, name, n) for n in (size // 10, size)))
            forms = CHECK_FORMATS if name == "findings" else ["text"]
            for words in [*(f"check -j1 --format {form}" for form in forms),
                          "check -j1 --severity note", "list -j1", "disasm -j1", "sched -j1"]:
                self.growth(words, *files)
            if name in inputs.UNGUARDED_SHAPES:
                self.growth("fix", *files, name="fix, on the binary")
                self.growth("fix", *texts, name="fix, on assembly")

    def own(self):
        if not self.paths:
            print("No --input was given.")
        for path in self.paths:
            print(path)
            extracted = self.folder / "extracted"
            shutil.rmtree(extracted, ignore_errors=True)
            subprocess.run([self.wavelint, "list", "--extract", extracted, path],
                           stdout=subprocess.DEVNULL)
            objects = sorted(file for file in extracted.rglob("*") if file.is_file())
            if not objects:
                sys.exit(f"{path}: there is no code object to time")
            objdump = sum(self.peer("llvm-objdump-22", "-d", *objects[first:first + 50])
                          for first in range(0, len(objects), 50))
            shutil.rmtree(extracted)
            for words in "check -j1", "disasm -j1":
                self.compare(words, [path], "llvm-objdump", objdump, ANY_STATUS)
            self.against_check(path)
            self.two_threads("check, in wall time", path, ANY_STATUS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("part", choices=["small", "large", "commands", "texts", "threads",
                                         "scaling", "own"])
    parser.add_argument("--input", type=Path, action="append", default=[],
                        help="a file or directory of your own, for the part `own`")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.build.resolve(), arguments.input)
    getattr(benchmark, arguments.part)()
    return 1 if benchmark.failures else 0


if __name__ == "__main__":
    sys.exit(main())
