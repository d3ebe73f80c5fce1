"""Hostile input is refused within a memory cap, and honest large input loads."""

import os
import resource
import struct
import zlib

from containers import (BUNDLE_MAGIC, MIB, ContainerTest, bundle, compressed_bundle, device_id,
                        zip_file, zstd)
from support import source

GIB = 1 << 30


def cap_memory() -> None:
    if not os.environ.get("SANITIZED"):  # sanitizers reserve terabytes of address space
        resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))


def gzip_of_run(start: bytes, filler: bytes, mebibytes: int) -> bytes:
    """It repeats one compressed block, so it is quick to make. The end is left off."""
    packer = zlib.compressobj(wbits=31)
    head = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(filler * MIB) + packer.flush(zlib.Z_FULL_FLUSH)
    return head + block * mebibytes


class Limits(ContainerTest):
    def assert_over_limit(self, content: bytes | str, message: str) -> None:
        name = self.write("input", content)
        done = self.wavelint("list", name, status=2, preexec_fn=cap_memory)
        self.assertIn(message, done.stderr)

    def test_a_bomb_of_zeros_is_not_unpacked(self) -> None:
        self.assert_over_limit(zstd(b"", zeros=8 * GIB), "no AMD GPU code")
        self.assert_over_limit(gzip_of_run(b"", b"a", 4096), "no AMD GPU code")

    def test_a_bomb_behind_a_real_header(self) -> None:
        self.assert_over_limit(zstd(self.code(), zeros=8 * GIB), "unpacks to more")
        self.assert_over_limit(gzip_of_run(self.code(), b"\0", 4096), "unpacks to more")

    def test_a_bomb_behind_a_real_bundle(self) -> None:
        raw = self.bundle_of("gfx942")
        packed = zstd(raw, zeros=8 * GIB)
        self.assert_over_limit(compressed_bundle(3, packed, len(raw)), "bytes that it claims")
        self.assert_over_limit(compressed_bundle(3, packed, 1 << 50), "unpacks to more")
        self.assert_over_limit(compressed_bundle(3, packed, len(raw) + 8 * GIB), "unpacks to more")
        self.assert_over_limit(gzip_of_run(raw, b"\0", 4096), "a decompression bomb")

    def test_a_bomb_that_multiplies(self) -> None:
        content = zip_file({"zeros": bytes(MIB)})
        for _ in range(6):
            content = zip_file({str(number): content for number in range(16)})
        self.assert_over_limit(content, "unpacks to more")

    def test_nesting(self) -> None:
        content = self.code()
        for _ in range(8):
            content = zstd(content)
        self.assert_holds(content, ("", "gfx942"))
        self.assert_over_limit(zstd(content), "nested deeper than the limit of 8")

    def test_a_bundle_that_holds_itself(self) -> None:
        name = device_id("gfx942").encode()
        entry = struct.pack("<QQQ", 0, 32 + 50 * (24 + len(name)), len(name)) + name
        self.assert_over_limit(BUNDLE_MAGIC + struct.pack("<Q", 50) + entry * 50, "overlap")

    def test_a_thin_archive_that_holds_itself(self) -> None:
        header = b"input/".ljust(48) + b"0".ljust(10) + b"`\n"
        self.assert_over_limit(b"!<thin>\n" + header * 9, "no AMD GPU code")

    def test_assembly_that_multiplies(self) -> None:
        self.assert_over_limit(source(".rept 99999\n.rept 99999\ns_nop 0\n.endr\n.endr\n"),
                               "input:6: it expands past the limit")
        macros = "".join(f".macro m{level + 1}\n" + f"m{level}\n" * 10 + ".endm\n"
                         for level in range(12))
        self.assert_over_limit(source(f".macro m0\ns_nop 0\n.endm\n{macros}m12\n"), "expands past")
        self.assert_over_limit(source(".macro m\ns_nop 0\nm\nm\n.endm\nm\n"), "expands past")
        self.assert_over_limit(source("s_nop 0\n.fill 4000000000, 4\n"), "expands past")
        for level in range(20):
            self.write(f"{level}.inc", f'.include "{level + 1}.inc"\n' * 2)
        self.assert_over_limit(source('.include "0.inc"\n'), "includes are over the limit")

    def test_assembly_that_multiplies_by_symbols(self) -> None:
        symbols = ".set ROWS, 99999\nCOLUMNS = ROWS\n"
        loops = ".rept ROWS\n.rept COLUMNS\ns_nop 0\n.endr\n.endr\n"
        self.assert_over_limit(source(symbols + loops), "input:8: it expands past the limit")
        for smaller in ("ROWS = 1\nCOLUMNS = 1 + 1\n", ".if 1\nROWS = 1\nCOLUMNS = 2\n.endif\n"):
            self.wavelint("list", self.write("small.s", source(symbols + smaller + loops)))

    def test_assembly_that_computes_its_counts(self) -> None:
        def repeated(count: str) -> bytes:
            return source(f"TILE = 4 * 1024\n.rept {count}\ns_nop 0\n.endr\ns_nop 0\n")

        for count in ("1 << 30", "TILE * TILE * 2", "(TILE + 1) * (1 << 20) / 2 - 7",
                      "1 + 1 << 30", "(1 << 40 >> 4) % (1 << 50)"):
            self.assert_over_limit(repeated(count), "expands past")
        self.assert_over_limit(source("s_nop 0\n.space 3 << 30, 0\n"), "expands past")
        for count in ("1 << 30 >> 28", "(1 << 30) - (1 << 30) + 2", "1 << 30 & 3", "1 << 30 < 0",
                      "(1 << 30) * -0", "(1 << 30) % TILE + 1", "(" * 40 + "2" + ")" * 40):
            self.wavelint("list", self.write("small.s", repeated(count)))

    def test_includes_that_never_end(self) -> None:
        os.mkfifo(self.home / "pipe")
        self.assert_over_limit(source('.include "input"\n'), "endless .include of 'input'")
        self.assert_over_limit(source('.include "pipe"\n'), "cannot .include 'pipe'")

    def test_a_large_padded_bundle_loads(self) -> None:
        padding = 300 * MIB
        raw = bytearray(bundle({device_id("gfx942"): self.code()}))
        struct.pack_into("<Q", raw, 40, len(self.code()) + padding)
        self.write("large", compressed_bundle(3, zstd(bytes(raw), padding), len(raw) + padding))
        self.assertIn("gfx942", self.wavelint("list", "large", preexec_fn=cap_memory).stdout)

    def test_many_objects_load(self) -> None:
        self.write("many", self.bundle_of("gfx942") * 3000)
        self.assertEqual(len(self.found("many")), 3000)
