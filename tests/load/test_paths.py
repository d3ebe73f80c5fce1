"""Directories, links, pipes and standard input."""

import gzip
import os

from containers import BITCODE, ContainerTest, zip_file
from support import kernel, source

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\n"


class Directories(ContainerTest):
    def paths(self, *arguments: str, status: int = 0) -> list[str]:
        return [item[0] for item in self.found(*arguments, status=status)]

    def test_order_is_by_bytes(self) -> None:
        names = ["d/B", "d/a", "d/b/10", "d/b/9", "d/c"]
        for name in reversed(names):
            self.write(name, self.code())
        self.assertEqual(self.paths("d"), names)
        self.assertEqual(self.paths("d/"), names)

    def test_source_is_to_be_compiled_first(self) -> None:
        body = 'void k(void) { __asm__("s_nop 0"); }\n'
        for name, text in ("k.cl", body), ("k.hip", "#include <hip/hip_runtime.h>\n"):
            self.assert_refused("compile it first", "list", self.write(name, text))
        self.assert_refused("in a known form", "list", self.write("k.txt", body))
        self.assertEqual(self.paths(str(self.write("code.c", self.code()))), ["code.c"])

    def test_what_is_not_gpu_code_is_passed_over(self) -> None:
        quoted = "s_waitcnt vmcnt(0)\nv_mov_b32 v0, v1\ns_endpgm\n"
        others: dict[str, str | bytes] = {
            "k.json": '{"name": "k"}',
            "k.llir": '; ModuleID = "k"\ndefine amdgpu_kernel void @k() {\n}\n',
            "x86.s": ".text\nmain:\n\tvmovaps %xmm0, %xmm1\n\tret\n",
            "k.c": f'#include <stdio.h>\nconst char *code = R"(\n{quoted})";\n',
            "k.py": f'CODE = """\n{quoted}"""\n',
            "README.md": f"# Kernels\n\n```\n{quoted}```\n",
            "macros.s": f".macro finish\n{quoted}.endm\n",
            "body.inc": quoted,
            "ocml.bc": BITCODE,
            "picture.png": LFS_POINTER,
            "notes.gz": gzip.compress(b"notes"),
            "host.o": self.host_object({".data": b"x"}),
            "empty": "",
        }
        for name, content in others.items():
            self.write("d/" + name, content)
        self.assert_refused("d: holds no AMD GPU code", "list", "d")
        self.write("d/k.co", self.code())
        self.assertEqual(self.paths("d"), ["d/k.co"])

    def test_gpu_code_that_cannot_be_read_is_a_problem(self) -> None:
        self.write("d/good.co", self.code())
        bad = [self.write("d/cut.co", self.code()[:200]),
               self.write("d/lfs.co", LFS_POINTER),
               self.write("d/no-target.s", "s_endpgm\n"),
               self.write("d/typo.s", source(kernel("v_mov v0, v1")))]
        report = self.report("list", "d", status=2)
        self.assertEqual([problem["path"] for problem in report["problems"]], bad)
        self.assertEqual(len(report["objects"]), 1)

    def test_assembly_that_is_only_a_macro_call(self) -> None:
        self.write("d/common.s", f".macro all\n{source(kernel('s_nop 0'))}.endm\n")
        self.write("d/k.s", '.include "common.s"\nall\n')
        self.assertEqual(self.paths("d"), ["d/k.s"])

    def test_assembly_is_known_by_its_name_where_its_start_says_nothing(self) -> None:
        self.write("d/all.h", "#define END s_endpgm\n")
        self.write("d/a.S", f"#define KERNEL(n) n:\nKERNEL(j)\n{source(kernel(''))}")
        self.write("d/b.S", '#include "all.h"\nEND\n')
        self.write("d/c.asm", "LETTER = 'x'\n" + source(kernel("")))
        self.write("d/x86.S", "#define ENTRY(n) n:\nENTRY(main)\nret\n")
        self.assertEqual(self.paths("d", "--target", "gfx942"), ["d/a.S", "d/b.S", "d/c.asm"])

    def test_what_is_named_like_gpu_code_must_be_that(self) -> None:
        files = {"a.hsaco": b"", "b.co": self.code()[:3], "c.CO": b"<html>404</html>",
                 "d.hsaco": BITCODE, "e.co": self.host_object({".data": b"x"}), "f.s": b"",
                 "g.s": bytes(100), "h.amdgcn": b"; cut off", "i.co.gz": gzip.compress(b"text")}
        for name, content in (files | {"good.co": self.code(), "._good.co": b"\0\5"}).items():
            self.write("d/" + name, content)
        self.write("d.zip", zip_file({path.name: path.read_bytes()
                                      for path in sorted((self.home / "d").iterdir())}))
        (self.home / "d/j.co").symlink_to("nowhere")
        self.assertEqual([item["path"] for item in self.report("list", "d", status=2)["problems"]],
                         [f"d/{name}" for name in (*files, "j.co")])
        problems = self.report("list", "d.zip", status=2)["problems"]
        self.assertEqual([item["member"] for item in problems], list(files))

    def test_what_is_named_like_assembly_is_not_passed_over_in_silence(self) -> None:
        self.write("d/k.co", self.code())
        self.write("d/macros.s", ".macro finish\ns_endpgm\n.endm\n")
        self.write("d/x86.S", "ENTRY(main)\nret\n")
        self.write("d/notes.txt", "text\n")
        os.mkfifo(self.home / "d/pipe.s")
        self.assertEqual([item["path"] for item in self.report("check", "d")["passed_over"]],
                         ["d/macros.s", "d/pipe.s", "d/x86.S"])

    def test_triton_json_gives_the_launch(self) -> None:
        json = '{"name": "k", "shared": 4096, "num_warps": 4, "warp_size": 64}'
        for stem in ("d/a", "d/b"):
            self.write(stem + ".json", json.encode("utf-16" if stem == "d/b" else "utf-8"))
        self.write("d/a.hsaco", self.code())
        self.write("d/b.amdgcn", source(kernel("", lds=16)))
        self.write("d/c.zip", zip_file({"x/a.hsaco": self.code(), "x/a.json": json.encode()}))
        self.write("d/d.hsaco", self.code())
        self.assertEqual([item["functions"][0]["lds_bytes"]
                          for item in self.report("list", "d", "--lds", "8")["objects"]],
                         [4096, 4112, 4096, 8])

    def test_malformed_triton_json_is_a_problem(self) -> None:
        self.write("d/k.hsaco", self.code())
        for text in ("", '{"shared": 1', '{"shared": 1} x', '{"shared": "1"}', '{"shared": -1}',
                     '{"num_warps": 32, "warp_size": 64}', '{"shared": 0, "name": 1}'):
            self.write("d/k.json", text)
            report = self.report("list", "d", status=2)
            self.assertIn("d/k.json", report["problems"][0]["message"])
            self.assertEqual(len(report["objects"]), 1)

    def test_links_pipes_and_devices_do_no_harm(self) -> None:
        self.write("d/sub/k.co", self.code())
        for name, target in {"a.co": "sub/k.co", "sub/up": "..", "self": "self", "again": "sub",
                             "gone": "nowhere", "zero": "/dev/zero"}.items():
            (self.home / "d" / name).symlink_to(target)
        os.mkfifo(self.home / "d/pipe")
        self.assertEqual(self.paths("d"), ["d/sub/k.co"])
        self.assert_refused("symbolic links", "list", "d/self")
        self.assert_refused("device", "list", "d/zero")
        self.assert_refused("empty", "list", "d/pipe")

    def pair(self, text_name: str, binary_name: str, binary_body: str = "s_nop 0") -> None:
        """The text is the later file."""
        self.assemble("k.o", kernel(binary_body))
        self.write("d/notes", "")
        self.llvm("ld.lld", "-shared", "k.o", "-o", "d/" + binary_name)
        os.utime(self.home / "d" / binary_name, (0, 0))
        self.write("d/" + text_name, source(kernel("s_nop 0")))

    def test_assembly_stands_for_its_binary(self) -> None:
        self.pair("k.s", "k.co")
        self.assertEqual(self.paths("d"), ["d/k.s"])

    def test_a_stale_binary_is_checked_too(self) -> None:
        self.pair("k.s", "k.co", "s_nop 1")
        self.assertEqual(self.paths("d"), ["d/k.co", "d/k.s"])

    def test_a_binary_with_another_descriptor_is_checked_too(self) -> None:
        self.pair("k.s", "k.co")
        end = ".end_amdhsa_kernel"
        for old, new in [("accum_offset 32", "accum_offset 4"), ("free_sgpr 32", "free_sgpr 64"),
                         (end, ".amdhsa_user_sgpr_dispatch_ptr 1\n" + end),
                         (end, ".amdhsa_private_segment_fixed_size 8\n" + end),
                         (end, ".amdhsa_kernarg_size 8\n" + end)]:
            with self.subTest(new):
                self.write("d/k.s", source(kernel("s_nop 0").replace(old, new)))
                self.assertEqual(self.paths("d"), ["d/k.co", "d/k.s"])

    def test_a_triton_cache_needs_no_assembler(self) -> None:
        self.pair("k.amdgcn", "k.hsaco")
        self.assertEqual(self.paths("d"), ["d/k.hsaco"])
        self.wavelint("list", "d", env={"PATH": "", "ROCM_PATH": ""})
        os.utime(self.home / "d/k.amdgcn", (0, 0))
        self.assertEqual(self.paths("d", "--assembler", "absent"), ["d/k.hsaco"])

    def test_edited_triton_assembly_is_checked(self) -> None:
        self.pair("k.amdgcn", "k.hsaco", "s_nop 1")
        self.assertEqual(self.paths("d"), ["d/k.amdgcn", "d/k.hsaco"])


class Pipes(ContainerTest):
    def test_standard_input_by_either_name(self) -> None:
        for content in (gzip.compress(self.bundle_of("gfx942")), source(kernel("")).encode()):
            for name in ("-", "/dev/stdin"):
                reader, writer = os.pipe()
                os.write(writer, content)
                os.close(writer)
                self.assertIn("gfx942", self.wavelint("list", name, stdin=reader).stdout)
                os.close(reader)

    def test_endless_standard_input(self) -> None:
        with open("/dev/zero", "rb") as zeros:
            done = self.wavelint("list", "-", stdin=zeros, status=2)
        self.assertIn("no AMD GPU code", done.stderr)
