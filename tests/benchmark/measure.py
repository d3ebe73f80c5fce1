"""Times programs, and reads their peak memory."""

import re
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CPU_LIMIT_SECONDS = 30
SECONDS_PER_FIGURE = 1.0
MOST_RUNS = 200


class Failed(Exception):
    """The program gave no result that is worth timing."""


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def limit_cpu():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))


def cost(stopwatch, command, statuses=(0, 1)):
    """The best of as many runs as fit in about a second."""
    def best_of(runs):
        done = subprocess.run([stopwatch, str(runs), *command], capture_output=True, text=True,
                              errors="replace", preexec_fn=limit_cpu)
        figures = done.stdout.split()
        if done.returncode or int(figures[3]) not in statuses:
            raise Failed(f"{Path(command[0]).name}: status {figures[3:]}: {done.stderr[:200]!r}")
        return Cost(float(figures[0]), float(figures[1]), int(figures[2]) / 1024)

    first = best_of(1)
    runs = min(int(SECONDS_PER_FIGURE / first.wall), MOST_RUNS)
    rest = best_of(runs) if runs else first
    return Cost(min(first.wall, rest.wall), min(first.cpu, rest.cpu), rest.megabytes)


def library_seconds(library_call, file, runs):
    with open(file, "rb") as stream:
        done = subprocess.run([library_call, str(runs)], stdin=stream, capture_output=True)
    if done.returncode:
        raise Failed(f"the library did not check all of {file.name}")
    return float(done.stdout)


def python_seconds(package_folder, function, file):
    """One call on bytes, with the package already imported."""
    script = ("import sys, time, timeit, wavelint\n"
              "data = sys.stdin.buffer.read()\n"
              f"print(min(timeit.repeat(lambda: wavelint.{function}(data, jobs=1),"
              " timer=time.process_time, number=1, repeat=10)))")
    with open(file, "rb") as stream:
        done = subprocess.run([sys.executable, "-Bc", script], stdin=stream, capture_output=True,
                              cwd=package_folder)
    if done.returncode:
        raise Failed(f"Python: {done.stderr[-200:]!r}")
    return float(done.stdout)


def own_megabytes(command):
    """Peak resident memory apart from mapped files, sampled each millisecond."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak = max(peak, sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))))
            time.sleep(0.001)
    return peak / 1024


def llvm_pass_seconds(mir, target):
    """What LLVM's own timers give its wait and hazard passes, without reading or writing MIR."""
    def once():
        done = subprocess.run(
            ["llc-22", f"-mcpu={target}", "-run-pass=si-insert-waitcnts,post-RA-hazard-rec",
             "-time-passes", "-o", "/dev/null", mir], capture_output=True, text=True, check=True)
        rows = re.findall(r"^.*(?:SI insert wait instructions|Post RA hazard recognizer)$",
                          done.stderr, re.M | re.I)
        if len(rows) != 2:
            raise Failed("llc did not time both passes")
        # The columns end with user plus system time, then wall time.
        return sum(float(re.findall(r"([\d.]+) \(", row)[-2]) for row in rows)

    return min(once() for _ in range(3))
