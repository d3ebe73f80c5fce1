"""The CPU time of watch_triton(), as a share of Triton's compile time with an empty cache."""

import time
import warnings

import kernels
import wavelint
from triton.backends.compiler import GPUTarget

warnings.simplefilter("ignore", wavelint.HazardWarning)
watch = wavelint.watch_triton()
examine = watch.examine
checks = []


def timed(kernel):
    start = time.process_time()
    examine(kernel)
    checks.append(time.process_time() - start)


watch.examine = timed
kernels.use_new_driver()
kernels.launch_sum(0)  # Triton's first compilation also hashes its own files
checks.clear()

compiles = []
for processor, lanes in [("gfx942", 64), ("gfx950", 64), ("gfx1100", 32), ("gfx1201", 32)]:
    kernels.use_new_driver(GPUTarget("hip", processor, lanes))
    launches = {f"gemm {tile}": lambda tile=tile: kernels.launch_gemm(*tile)
                for tile in [(32, 32, 32), (64, 64, 32), (128, 128, 64), (256, 128, 64)]}
    launches["scale"] = lambda: kernels.scale[(1,)](kernels.FLOATS, 1024)
    for name, launch in launches.items():
        start = time.process_time()
        launch()
        compiles.append(time.process_time() - start - checks[-1])
        print(f"{processor:8} {name:20} compile {compiles[-1] * 1e3:6.0f} ms, "
              f"check {checks[-1] * 1e3:5.2f} ms, {checks[-1] / compiles[-1]:.2%}")
print(f"in all: {sum(checks) / sum(compiles):.2%}")
