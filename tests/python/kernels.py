"""Triton and Gluon kernels for the tests, and a driver that lets Triton's JIT run with no GPU."""

import sys
from types import SimpleNamespace

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.amd.cdna4 import async_copy


@gluon.jit
def transposed_sum(source, result, steps, PENDING: gl.constexpr):
    """Two copies are in flight, and the older one is read. So PENDING may be at most 1."""
    rows: gl.constexpr = gl.BlockedLayout([1, 4], [8, 8], [4, 1], [1, 0])
    columns: gl.constexpr = gl.BlockedLayout([4, 1], [8, 8], [1, 4], [0, 1])
    plain: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0])
    slots = gl.allocate_shared_memory(gl.float32, [3, 32, 32], plain)
    down = gl.arange(0, 32, gl.SliceLayout(1, rows))
    tile = down[:, None] * 32 + gl.arange(0, 32, gl.SliceLayout(0, rows))[None, :]
    for slot in gl.static_range(2):
        async_copy.buffer_load_to_shared(slots.index(slot), source + slot * 1024, tile)
        async_copy.commit_group()
    total = gl.zeros([32, 32], gl.float32, columns)
    for step in range(steps):
        async_copy.wait_group(PENDING)  # THE WAIT
        total += async_copy.load_shared_relaxed(slots.index(step % 3), columns)
        ahead = step + 2
        async_copy.buffer_load_to_shared(slots.index(ahead % 3), source + ahead * 1024, tile)
        async_copy.commit_group()
    async_copy.wait_group(0)
    down_result = gl.arange(0, 32, gl.SliceLayout(1, columns))
    across = gl.arange(0, 32, gl.SliceLayout(0, columns))
    gl.store(result + down_result[:, None] * 32 + across[None, :], total)


@triton.jit
def gemm(a, b, c, depth, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    columns = tl.program_id(1) * N + tl.arange(0, N)[None, :]
    total = tl.zeros((M, N), tl.float32)
    for start in range(0, depth, K):
        inner = tl.multiple_of(start, K) + tl.arange(0, K)
        total += tl.dot(tl.load(a + rows * depth + inner[None, :]),
                        tl.load(b + columns * depth + inner[:, None]))
    tl.store(c + rows * 4096 + columns, total.to(tl.float16))


@triton.jit
def scale(data, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK >= 64)
    places = data + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(places, tl.load(places) * 2)


class Tensor:
    def __init__(self, dtype):
        self.dtype = dtype

    def data_ptr(self):
        return 4096

    def ptr_range(self):
        return 1 << 20


FLOATS, HALVES = Tensor(tl.float32), Tensor(tl.float16)


class Driver:
    """Notes the launches, and runs nothing."""

    def __init__(self, target=GPUTarget("hip", "gfx950", 64)):
        self.target = target
        self.launched = []
        self.utils = SimpleNamespace(
            get_device_properties=lambda device: {"max_shared_mem": 160 << 10},
            load_binary=lambda *arguments: (1, 1, 0, 0, 1024))

    def get_current_device(self):
        return id(self)  # so that no kernel is in the JIT's memory from an earlier test

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return self.target

    def launcher_cls(self, source, metadata):
        return lambda *arguments: self.launched.append(metadata.hash)

    def get_benchmarker(self):
        return lambda call, quantiles: [call() or 1.0] * 3


drivers = []


def use_new_driver(*target):
    # Triton's AMD backend imports PyTorch to ask whether an argument is one of its tensors.
    sys.modules.setdefault("torch", SimpleNamespace(Tensor=()))
    drivers.append(Driver(*target))
    triton.runtime.driver.set_active(drivers[-1])
    return drivers[-1]


def launch_sum(pending):
    return transposed_sum[(1,)](FLOATS, FLOATS, 64, PENDING=pending)


def launch_gemm(m, n, k, **options):
    return gemm[(1,)](HALVES, HALVES, HALVES, 4096, M=m, N=n, K=k, **options)
