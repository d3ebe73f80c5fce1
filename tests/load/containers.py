"""Builds containers for the tests, with LLVM's tools where they can write the form."""

import io
import os
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path
from typing import Any

from support import LLVM_MC, ProgramTest, kernel

LLVM_BIN = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
HOST_ID = "host-x86_64-unknown-linux-gnu-"
BITCODE = b"BC\xc0\xde" + bytes(28)
MIB = 1 << 20


def device_id(processor: str) -> str:
    return f"hipv4-amdgcn-amd-amdhsa--{processor}"


def bundle(entries: dict[str, bytes]) -> bytes:
    """Entries lie end to end, so none is aligned."""
    offset = len(BUNDLE_MAGIC) + 8 + sum(24 + len(name) for name in entries)
    table = b""
    for name, content in entries.items():
        table += struct.pack("<QQQ", offset, len(content), len(name)) + name.encode()
        offset += len(content)
    return BUNDLE_MAGIC + struct.pack("<Q", len(entries)) + table + b"".join(entries.values())


def zstd(content: bytes, zeros: int = 0) -> bytes:
    """A frame of raw blocks and then runs of zeros, which needs no compressor (RFC 8878)."""
    most = 128 << 10
    blocks = [(0, len(part), part)
              for part in (content[at:at + most] for at in range(0, len(content), most))]
    blocks += [(1, min(most, zeros - at), b"\0") for at in range(0, zeros, most)]
    frame = [b"\x28\xb5\x2f\xfd\x00\x38"]
    for number, (kind, size, data) in enumerate(blocks, 1):
        frame.append((size << 3 | kind << 1 | (number == len(blocks))).to_bytes(3, "little") + data)
    return b"".join(frame)


def compressed_bundle(version: int, packed: bytes, size: int, method: int = 1) -> bytes:
    sizes = {1: struct.pack("<I", size % 2**32),
             2: struct.pack("<II", 24 + len(packed), size % 2**32),
             3: struct.pack("<QQ", 32 + len(packed), size)}[min(version, 3)]
    return b"CCOB" + struct.pack("<HH", version, method) + sizes + bytes(8) + packed


def compress_bundle(raw: bytes, version: int = 3, method: int = 1) -> bytes:
    return compressed_bundle(version, zstd(raw) if method else zlib.compress(raw), len(raw), method)


def zip_file(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def message_pack(value: Any) -> bytes:
    if isinstance(value, int):
        return b"\xcf" + struct.pack(">Q", value)
    if isinstance(value, str):
        return b"\xd9" + bytes([len(value)]) + value.encode()
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(message_pack, value))
    return bytes([0x80 + len(value)]) + b"".join(
        message_pack(key) + message_pack(item) for key, item in value.items())


def kpack(objects: dict[str, bytes], compressed: bool = True) -> bytes:
    """`objects` maps "BINARY#N" to a code object."""
    index: dict[str, Any] = {"toc": {
        key: {"gfx": {"ordinal": ordinal, "original_size": len(content)}}
        for ordinal, (key, content) in enumerate(objects.items())}}
    if compressed:
        frames = [zstd(content) for content in objects.values()]
        body = struct.pack("<I", len(frames))
        body += b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)
        index |= {"compression_scheme": "zstd-per-kernel", "zstd_offset": 16}
    else:
        body = b""
        index |= {"compression_scheme": "none", "blobs": []}
        for content in objects.values():
            index["blobs"].append({"offset": 16 + len(body), "size": len(content)})
            body += content
    return b"KPAK" + struct.pack("<IQ", 1, 16 + len(body)) + body + message_pack(index)


class ContainerTest(ProgramTest):
    """Adds the means to wrap code objects, and to see which of them the program finds."""

    made: dict[tuple[str, str], bytes] = {}

    def content(self, name: str) -> bytes:
        return (self.home / name).read_bytes()

    def code(self, processor: str = "gfx942", name: str = "k") -> bytes:
        if (processor, name) not in self.made:
            self.assemble("code.tmp", kernel("s_nop 0", name, processor), processor)
            self.made[processor, name] = self.content("code.tmp")
            (self.home / "code.tmp").unlink()
        return self.made[processor, name]

    def bundle_of(self, *processors: str) -> bytes:
        return bundle({HOST_ID: b""} | {device_id(name): self.code(name) for name in processors})

    def llvm(self, tool: str, *arguments: str) -> None:
        done = subprocess.run([LLVM_BIN / tool, *arguments], cwd=self.home, capture_output=True,
                              check=False)
        self.assertEqual(done.returncode, 0, done.stderr.decode())

    def host_object(self, sections: dict[str, bytes | None],
                    triple: str = "x86_64-linux-gnu") -> bytes:
        """A section without content is NOBITS."""
        flags = '"a"' if "linux" in triple else '"dr"'
        text = ""
        for name, content in sections.items():
            if content is None:
                text += f'.section "{name}",{flags},@nobits\n.zero 4096\n'
            else:
                text += f'.section "{name}",{flags}\n.byte {",".join(map(str, content))}\n'
        return subprocess.run([LLVM_MC, f"-triple={triple}", "-filetype=obj"], input=text.encode(),
                              capture_output=True, check=True).stdout

    def found(self, *arguments: str, status: int = 0) -> list[tuple[str, str, str]]:
        """The path, member and target of each code object."""
        return [(item["path"], item["member"], item["target"])
                for item in self.report("list", *arguments, status=status)["objects"]]

    def assert_holds(self, content: bytes, *expected: tuple[str, str], status: int = 0) -> None:
        """`expected` is the member and target of each code object."""
        found = self.found(self.write("input", content), status=status)
        self.assertEqual([item[1:] for item in found], list(expected))

    def assert_unreadable(self, content: bytes, message: str) -> None:
        errors = self.wavelint("list", self.write("input", content), status=2).stderr
        self.assertIn("input", errors)
        self.assertIn(message, errors)
