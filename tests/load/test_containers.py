"""Each form that code objects come in is read, or refused by name."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
from collections.abc import Callable

from containers import (BITCODE, BUNDLE_MAGIC, HOST_ID, ContainerTest, bundle, compress_bundle,
                        compressed_bundle, device_id, kpack, message_pack, zip_file, zstd)

BOTH = [("", "gfx90a"), ("", "gfx1100")]


class Bundles(ContainerTest):
    def test_spirv_is_a_problem_only_without_machine_code(self) -> None:
        spirv = {"hip-spirv64-amd-amdhsa--amdgcnspirv": struct.pack("<I", 0x07230203) + bytes(16)}
        self.assert_holds(bundle(spirv | {device_id("gfx942"): self.code()}), ("", "gfx942"))
        self.assert_unreadable(bundle(spirv), "SPIR-V")

    def test_as_llvm_writes_them(self) -> None:
        self.write("a", self.code("gfx90a"))
        self.write("b", self.code("gfx1100"))
        targets = ",".join([HOST_ID, device_id("gfx90a"), device_id("gfx1100")])
        for compress in ("--compress=false", "--compress=true"):
            self.llvm("clang-offload-bundler", "--type=o", f"--targets={targets}", compress,
                      "--input=/dev/null", "--input=a", "--input=b", "--output=out")
            self.assert_holds(self.content("out"), *BOTH)

    def test_every_version_and_method_of_compression(self) -> None:
        for version in (1, 2, 3):
            for method in (0, 1):
                with self.subTest(version=version, method=method):
                    packed = compress_bundle(self.bundle_of("gfx90a", "gfx1100"), version, method)
                    self.assert_holds(packed + bytes(7) + packed, *BOTH,
                                      ("bundle 2", "gfx90a"), ("bundle 2", "gfx1100"))

    def test_the_header_of_the_object_outranks_the_id(self) -> None:
        self.assert_holds(bundle({device_id("gfx900"): self.code("gfx950")}), ("", "gfx950"))

    def test_an_unreadable_entry_hides_no_other(self) -> None:
        mixed = bundle({device_id("gfx900"): BITCODE, device_id("gfx942"): self.code()})
        self.assert_holds(mixed, ("", "gfx942"), status=2)
        self.assert_unreadable(mixed, "gfx900: LLVM bitcode")

    def test_entries_for_other_vendors_are_passed_over(self) -> None:
        mixed = bundle({"openmp-nvptx64-nvidia-cuda": BITCODE, device_id("gfx942"): self.code()})
        self.assert_holds(mixed, ("", "gfx942"))

    def test_damage(self) -> None:
        raw = self.bundle_of("gfx942")
        self.assert_unreadable(raw[:-1], "truncated bundle")
        self.assert_unreadable(BUNDLE_MAGIC + b"\xff" * 8 + raw[32:], "entries that it claims")
        self.assert_unreadable(compress_bundle(raw)[:-1], "truncated compressed bundle")
        self.assert_unreadable(compress_bundle(raw, version=4), "unknown version 4")
        self.assert_unreadable(compress_bundle(raw, method=7), "unknown method 7")
        for wrong in (len(raw) - 1, len(raw) + 1):
            self.assert_unreadable(compressed_bundle(3, zstd(raw), wrong), "bytes that it claims")

    def test_offload_binaries(self) -> None:
        binaries = b""
        for processor in ("gfx90a", "gfx1100"):
            self.write("k.o", self.code(processor))
            self.llvm("llvm-offload-binary", "-o", "out",
                      f"--image=file=k.o,triple=amdgcn-amd-amdhsa,arch={processor},kind=hip")
            binaries += self.content("out")
        self.assert_holds(self.host_object({".llvm.offloading": binaries}),
                          ("offload binary 1", "gfx90a"), ("offload binary 2", "gfx1100"))
        self.assert_unreadable(binaries[:-50], "truncated offload binary")


class HostFiles(ContainerTest):
    NUMBERED = [("bundle 1", "gfx90a"), ("bundle 2", "gfx942"), ("bundle 3", "gfx1100")]

    def fat_binary(self) -> bytes:
        return bytes(100).join([compress_bundle(self.bundle_of("gfx90a"), version=1),
                                self.bundle_of("gfx942"),
                                compress_bundle(self.bundle_of("gfx1100"))])

    def test_elf_object_library_and_library_without_sections(self) -> None:
        self.write("host.o", self.host_object({".hip_fatbin": self.fat_binary()}))
        self.llvm("ld.lld", "-shared", "host.o", "-o", "host.so")
        self.llvm("llvm-objcopy", "--strip-sections", "host.so", "bare.so")
        for name in ("host.o", "host.so", "bare.so"):
            self.assert_holds(self.content(name), *self.NUMBERED)

    def test_coff_object_and_dll(self) -> None:
        coff = self.host_object({".hip_fatbin": self.fat_binary()}, "x86_64-pc-windows-msvc")
        self.llvm("lld-link", "/dll", "/noentry", "/out:k.dll", self.write("k.obj", coff))
        self.assert_holds(coff, *self.NUMBERED)
        self.assert_holds(self.content("k.dll"), *self.NUMBERED)
        self.assert_unreadable(coff[:1000], "truncated COFF")

    def test_byte_array_among_decoys(self) -> None:
        decoys = BUNDLE_MAGIC + b"\0CCOB\0\x7fELF\0\x10\xff\x10\xad" + bytes(64)
        self.assert_holds(self.host_object({".rodata": decoys + self.code() + decoys}),
                          ("code object 1", "gfx942"))
        self.assert_unreadable(self.host_object({".rodata": decoys}), "holds no AMD GPU code")

    def test_a_section_for_each_entry(self) -> None:
        section = BUNDLE_MAGIC.decode() + device_id("gfx942")
        host_entry = {BUNDLE_MAGIC.decode() + HOST_ID: b"\0"}
        self.assert_holds(self.host_object({section: self.code(), **host_entry}),
                          ("", "gfx942"))
        self.assert_unreadable(self.host_object({section: BITCODE}), "LLVM bitcode")

    def test_a_damaged_bundle_hides_no_later_one(self) -> None:
        section = compress_bundle(b"x" * 99, version=9) + self.bundle_of("gfx942")
        self.assert_holds(self.host_object({".hip_fatbin": section}), ("bundle 2", "gfx942"),
                          status=2)

    def test_a_debug_file_is_not_clean(self) -> None:
        self.assert_unreadable(self.host_object({".hip_fatbin": None}), "NOBITS")
        self.llvm("llvm-objcopy", "--only-keep-debug", self.write("k.o", self.code()), "k.debug")
        self.assert_unreadable(self.content("k.debug"), "NOBITS")


class Archives(ContainerTest):
    def test_static_archives(self) -> None:
        names = [self.write("a.o", self.code("gfx90a")), self.write("notes.txt", "odd"),
                 self.write("a-name-too-long-for-the-header.o", self.code())]
        for options in (["--format=gnu"], ["--format=bsd"], ["--thin"]):
            self.llvm("llvm-ar", *options, "rc", "lib.a", *names)
            self.assert_holds(self.content("lib.a"), (names[0], "gfx90a"), (names[2], "gfx942"))
            (self.home / "lib.a").unlink()
        (self.home / names[0]).unlink()
        self.assert_holds(self.content("input"), (names[2], "gfx942"), status=2)

    def test_five_levels(self) -> None:
        host = self.host_object({".hip_fatbin": compress_bundle(self.bundle_of("gfx942"))})
        self.llvm("llvm-ar", "rc", "lib.a", self.write("host.o", host))
        wheel = zip_file({"größe/lib.a": self.content("lib.a"), "README": b"words", "empty": b""})
        self.assert_holds(wheel, ("größe/lib.a, host.o, bundle 1", "gfx942"))
        self.assert_unreadable(wheel[:len(wheel) // 2], "damaged zip")

    def test_compressed_files(self) -> None:
        compressors: list[Callable[[bytes], bytes]] = [gzip.compress, zstd, lzma.compress,
                                                       bz2.compress]
        for compress in compressors:
            with self.subTest(compress.__module__):
                packed = compress(self.code())
                self.assert_holds(packed, ("", "gfx942"))
                self.assert_holds(compress(self.code()[:99]) + compress(self.code()[99:]),
                                  ("", "gfx942"))
                self.assert_unreadable(packed[:-20], "truncated")

    def test_a_wrong_checksum(self) -> None:
        packed = gzip.compress(self.code())
        self.assert_unreadable(packed[:-8] + bytes(4) + packed[-4:], "damaged compressed data")

    def test_tar(self) -> None:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            archive.add(self.home / self.write("k.co", self.code()), "kernels/k.co")
        self.assert_holds(buffer.getvalue(), ("kernels/k.co", "gfx942"))


class Kpack(ContainerTest):
    def install(self) -> None:
        reference = message_pack({"kernel_name": "lib/liba.so",
                                  "kpack_search_paths": ["../.kpack/k_@GFXARCH@.kpack"]})
        self.write("r[1]/lib/liba.so",
                   self.host_object({".hip_fatbin": None, ".rocm_kpack_ref": reference}))
        for processor in ("gfx90a", "gfx942"):
            self.write(f"r[1]/.kpack/k_{processor}.kpack",
                       kpack({"lib/liba.so#0": self.code(processor),
                              "lib/liba.so.2#0": self.code(processor)}))

    def test_standing_alone(self) -> None:
        for compressed in (True, False):
            archive = kpack({"a#0": self.code("gfx90a"), "a#1": self.code()}, compressed)
            self.assert_holds(archive, ("a#0", "gfx90a"), ("a#1", "gfx942"))
            self.assert_unreadable(archive[:-9], "no index")

    def test_through_the_library_or_a_link_to_it(self) -> None:
        self.install()
        (self.home / "link.so").symlink_to("r[1]/lib/liba.so")
        for path in ("r[1]/lib/liba.so", "link.so"):
            self.assertEqual(self.found(path), [(path, f"k_{name}.kpack, lib/liba.so#0", name)
                                                for name in ("gfx90a", "gfx942")])

    def test_a_sweep_meets_each_object_once(self) -> None:
        self.install()
        self.assertEqual(len(self.found("r[1]")), 4)

    def test_a_split_dll_keeps_the_ends_of_its_bundles(self) -> None:
        reference = message_pack({"kernel_name": "a.dll", "kpack_search_paths": ["k.kpack"]})
        self.write("k.kpack", kpack({"a.dll#0": self.code()}))
        for name in (".hip_fat", ".hip_fatbin"):
            sections = {name: self.bundle_of("gfx942")[-200:], ".kpackrf": reference}
            self.assert_holds(self.host_object(sections, "x86_64-windows-msvc"),
                              ("k.kpack, a.dll#0", "gfx942"))

    def test_a_missing_archive(self) -> None:
        self.install()
        self.assert_unreadable(self.content("r[1]/lib/liba.so"), "k_@GFXARCH@.kpack")


class Refusals(ContainerTest):
    def test_by_name(self) -> None:
        code = self.code()
        for content, message in [
            (b"", "empty"),
            (b"Some notes.\n", "no AMD GPU code"),
            (BITCODE, "LLVM bitcode"),
            (struct.pack("<I", 0x07230203) + bytes(16), "SPIR-V"),
            (b"AKS2" + bytes(12), "aks2"),
            (b"SQLite format 3\0CREATE TABLE kern_db", "MIOpen"),
            (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
            (code[:30], "truncated ELF"),
            (code[:-1], "truncated ELF"),
            (code[:8] + b"\x09" + code[9:], "code object version 11"),
            (code[:48] + b"\x1f" + code[49:], "unknown processor"),
            (self.host_object({}, "r600-linux"), "R600"),
        ]:
            with self.subTest(message):
                self.assert_unreadable(content, message)
