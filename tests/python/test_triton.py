"""The package with Triton's real compiler, JIT and autotuner, on a driver that runs nothing."""

import os
import pickle
import shutil
import subprocess
import sys
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import kernels
import triton
import wavelint
from kernels import FLOATS, HALVES, launch_gemm, launch_sum
from support import ProgramTest

SOUND, TOO_LOOSE = 1, 2
RULE = "lds-write-barrier"
WAIT_LINE = Path(kernels.__file__).read_text().split("# THE WAIT")[0].count("\n") + 1


class TritonTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.driver = kernels.use_new_driver()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", wavelint.HazardWarning)

    def python(self, *arguments: str, status: int) -> str:
        path = os.pathsep.join([os.environ["PYTHONPATH"], os.path.dirname(kernels.__file__)])
        done = subprocess.run([sys.executable, *arguments], cwd=self.home, text=True,
                              env=os.environ | {"PYTHONPATH": path}, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout


class Calls(TritonTest):
    def test_check(self) -> None:
        self.assertEqual(wavelint.check(launch_sum(SOUND)).findings, [])
        finding, = wavelint.check(launch_sum(TOO_LOOSE)).findings
        self.assertEqual((finding.rule, finding.source.file, finding.source.line),
                         (RULE, kernels.__file__, WAIT_LINE))

    def test_fix(self) -> None:
        fixed = wavelint.fix(launch_sum(TOO_LOOSE))
        self.assertEqual(fixed.guarded, 1)
        self.assertEqual(wavelint.check(fixed, block=256).findings, [])

    def test_the_launch_counts_even_without_the_cache(self) -> None:
        with triton.knobs.cache.scope():
            triton.knobs.cache.dir = str(self.home / "cache")
            kernel = launch_gemm(64, 64, 128, num_stages=3)
        cached, = wavelint.sched(kernel).functions
        shutil.rmtree(self.home / "cache")
        alone, = wavelint.sched(kernel).functions
        bare, = wavelint.sched(kernel.asm["hsaco"]).functions
        self.assertEqual((cached.limited_by, cached.occupancy), ("lds", alone.occupancy))
        self.assertGreater(bare.occupancy, cached.occupancy)

    def test_rank(self) -> None:
        small, large = launch_gemm(32, 32, 32), launch_gemm(128, 128, 64)
        self.assertEqual([build.source for build in wavelint.rank([small, large]).builds],
                         [large, small])

    def test_rank_counts_repeated_work_once_even_without_the_cache(self) -> None:
        with triton.knobs.cache.scope():
            triton.knobs.cache.dir = str(self.home / "cache")
            repeated, shared = launch_gemm(32, 32, 32), launch_gemm(64, 64, 32)
        for _ in range(2):
            self.assertEqual([(build.source, build.tile, build.repeats)
                              for build in wavelint.rank([repeated, shared]).builds],
                             [(shared, [64, 64, 32], 1), (repeated, [32, 32, 32], 4)])
            shutil.rmtree(self.home / "cache", ignore_errors=True)

    def test_what_is_no_compiled_amd_kernel(self) -> None:
        self.assertRaisesRegex(TypeError, "warmup", wavelint.check, kernels.gemm)
        other = SimpleNamespace(asm={"cubin": b""}, metadata=None)
        self.assertRaisesRegex(wavelint.NotChecked, "AMD", wavelint.check, other)


class Watching(TritonTest):
    def test_warns_at_the_python_line(self) -> None:
        with wavelint.watch_triton() as watch:
            launch_sum(SOUND)
            with self.assertWarnsRegex(wavelint.HazardWarning, RULE) as caught:
                launch_sum(TOO_LOOSE)
        self.assertEqual((caught.filename, caught.lineno), (kernels.__file__, WAIT_LINE))
        self.assertEqual((watch.checked, len(self.driver.launched)), (2, 2))

    def test_raises_each_time_and_the_kernel_never_runs(self) -> None:
        with wavelint.watch_triton("raise"):
            for _ in range(2):  # the second finds it in Triton's cache
                with self.assertRaisesRegex(wavelint.HazardError, f"py:{WAIT_LINE}: ") as caught:
                    launch_sum(TOO_LOOSE)
        self.assertEqual(self.driver.launched, [])
        self.assertEqual(caught.exception.report.findings[0].rule, RULE)
        self.assertIn(RULE, str(pickle.loads(pickle.dumps(caught.exception))))
        launch_sum(TOO_LOOSE)  # the watch has ended

    def test_other_threads(self) -> None:
        with wavelint.watch_triton("raise"), ThreadPoolExecutor() as pool:
            self.assertRaises(wavelint.HazardError, pool.submit(launch_sum, TOO_LOOSE).result)

    def test_options_and_the_latest_watch_counts(self) -> None:
        with wavelint.watch_triton("raise"), wavelint.watch_triton("raise", disable="lds"):
            launch_sum(TOO_LOOSE)
        self.assertEqual(len(self.driver.launched), 1)
        self.assertRaises(ValueError, wavelint.watch_triton, "shout")
        self.assertRaises(wavelint.Error, wavelint.watch_triton, baseline="absent")

    def test_what_cannot_be_checked_does_not_pass(self) -> None:
        with wavelint.watch_triton("raise", kernel="another"):
            self.assertRaisesRegex(wavelint.HazardError, "incomplete", launch_sum, SOUND)

    def test_before_triton_is_imported(self) -> None:
        output = self.python("-c", "import sys, wavelint; wavelint.watch_triton('raise')\n"
                             "assert 'triton' not in sys.modules\n"
                             "import kernels; kernels.use_new_driver(); kernels.launch_sum(2)",
                             status=1)
        self.assertIn(RULE, output)


class Pruning(TritonTest):
    def tuned(self, function, configs, prune=wavelint.prune):
        return triton.autotune(configs, [], {"early_config_prune": prune})(function)

    def gemm_survivors(self, configs, *prune):
        tuned = self.tuned(kernels.gemm, configs, *prune)
        tuned[(1,)](HALVES, HALVES, HALVES, depth=4096)
        return [configs.index(config) for config in tuned.configs_timings]

    def test_drops_the_faulty_and_does_not_let_them_past_a_watch(self) -> None:
        configs = [triton.Config({"PENDING": pending}) for pending in (TOO_LOOSE, SOUND)]
        with wavelint.watch_triton("raise") as watch:
            tuned = self.tuned(kernels.transposed_sum, configs)
            tuned[(1,)](FLOATS, FLOATS, 64)
            self.assertEqual((list(tuned.configs_timings), watch.failures), (configs[1:], []))
            self.assertRaises(wavelint.HazardError, transposed_sum_with, configs[0])

    def test_raises_if_all_are_faulty(self) -> None:
        tuned = self.tuned(kernels.transposed_sum, [triton.Config({"PENDING": n}) for n in (2, 3)])
        with self.assertRaisesRegex(wavelint.HazardError, RULE):
            tuned[(1,)](FLOATS, FLOATS, 64)
        self.assertEqual(self.driver.launched, [])

    def test_drops_those_that_spill_or_are_far_behind(self) -> None:
        configs = [tile(16, 16, 32), tile(128, 128, 64), tile(256, 256, 64, num_warps=2)]
        self.assertEqual(self.gemm_survivors(configs), [1])
        self.assertEqual(self.gemm_survivors(configs, wavelint.Pruner(within=None)), [0, 1])
        self.assertEqual(
            self.gemm_survivors(configs, wavelint.Pruner(within=None, keep_spills=True)), [0, 1, 2])

    def test_drops_a_tile_that_is_too_small_for_its_warps(self) -> None:
        self.assertEqual(self.gemm_survivors([tile(32, 32, 32, num_warps=n) for n in (8, 1)]), [1])

    def test_keeps_what_it_cannot_check_and_says_so(self) -> None:
        with self.assertWarns(wavelint.IncompleteWarning):
            self.assertEqual(self.gemm_survivors([tile(16, 16, 32), tile(128, 128, 64)],
                                                 wavelint.Pruner(kernel="another")), [0, 1])

    def test_keeps_one_if_all_spill(self) -> None:
        self.assertTrue(self.gemm_survivors([tile(256, 256, k, num_warps=2) for k in (32, 64)]))

    def test_what_does_not_compile_is_left_to_the_autotuner(self) -> None:
        configs = [triton.Config({"BLOCK": size}) for size in (32, 256)]
        tuned = self.tuned(triton.heuristics({})(kernels.scale), configs)
        tuned[(1,)](FLOATS)
        self.assertEqual(tuned.best_config, configs[1])

    def test_inside_a_function_of_the_users_and_in_a_warmup(self) -> None:
        def prune(configs, arguments, **keywords):
            return wavelint.prune(configs[1:], arguments, **keywords)

        configs = [triton.Config({"PENDING": pending}) for pending in (0, SOUND, TOO_LOOSE)]
        kernel, = self.tuned(kernels.transposed_sum, configs, prune).warmup(FLOATS, FLOATS, 64,
                                                                            grid=(1,))
        self.assertTrue(wavelint.check(kernel).passed)


def tile(m, n, k, **options):
    return triton.Config({"M": m, "N": n, "K": k}, num_stages=2, **options)


def transposed_sum_with(config):
    kernels.transposed_sum[(1,)](FLOATS, FLOATS, 64, **config.all_kwargs())


TESTS = """import kernels, pytest
kernels.use_new_driver()
def test_sound(): kernels.launch_sum(1)
def test_loose(): kernels.launch_sum(2)
def test_loose_again(): kernels.launch_sum(2)
def test_error_is_swallowed():
    try:
        kernels.launch_sum(2)
    except Exception:
        pass
@pytest.mark.wavelint(fail_on="never")
def test_marked(): kernels.launch_sum(3)
def test_after_marked(): kernels.launch_sum(4)
def test_no_kernel(): pass
"""


class Plugin(TritonTest):
    def pytest(self, *options: str, status: int) -> str:
        return self.python("-m", "pytest", "-p", "wavelint.pytest_plugin", "--strict-markers",
                           self.write("test_it.py", TESTS), *options, status=status)

    def test_fails_each_test_that_compiles_a_faulty_kernel(self) -> None:
        output = self.pytest("--wavelint", status=1)
        self.assertRegex(output, r"test_it.py \.FFF\.F\. ")
        self.assertIn(f"kernels.py:{WAIT_LINE}", output)
        self.assertIn("wavelint checked 6 kernels", output)

    def test_is_off_unless_asked_for(self) -> None:
        self.assertIn("7 passed", self.pytest(status=0))

    def test_waivers_and_wrong_options(self) -> None:
        self.write(".wavelint.yaml", f"version: 1\nwaivers:\n  - rule: {RULE}\n")
        self.pytest("--wavelint", status=0)
        self.assertIn("absent", self.pytest("--wavelint-baseline=absent", status=4))


if __name__ == "__main__":
    unittest.main()
