"""Which files assembly text gets to see: on disk, and in an archive."""

import gzip
import io
import os
import tarfile

from containers import LLVM_BIN, ContainerTest, zip_file
from support import kernel, source

TOOLS = [LLVM_BIN / "llvm-mc", LLVM_BIN / "clang"]
SECRET = "private_words"
NOPS = b"".join(bytes([count, 0, 0x80, 0xBF]) for count in (1, 2, 3))  # s_nop 1 to 3
BY_MACRO = '.macro take name\n.include "\\name\\().inc"\n.endm\n'


def text(body: str) -> bytes:
    return source(kernel(body)).encode()


def tar_file(members: dict[str, bytes], links: dict[str, str] | None = None) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return buffer.getvalue()


def ar_file(members: dict[str, bytes]) -> bytes:
    return b"!<arch>\n" + b"".join(
        f"{name + '/':48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)
        for name, content in members.items())


class IncludeTest(ContainerTest):
    def assert_nops(self, expected: list[int], *arguments: str) -> None:
        for tool in TOOLS:
            words = self.wavelint("disasm", "--assembler", tool, *arguments).stdout.split()
            self.assertEqual([int(count) for word, count in zip(words, words[1:])
                              if word == "s_nop"], expected)


class OnDisk(IncludeTest):
    def test_a_header_beside_the_file_comes_first(self) -> None:
        for directory in ("src", 'a "b" \\ é'):
            self.write("cfg.h", "#define N 1\n")
            self.write("inc/cfg.h", "#define N 2\n")
            self.write(f"{directory}/cfg.h", "#define N 3\n")
            name = self.write(f"{directory}/k.S", text('#include "cfg.h"\ns_nop N'))
            self.assert_nops([3], name, "-Iinc")
            self.assert_nops([3], str(self.home / name))
            (self.home / directory / "cfg.h").unlink()
            self.assert_nops([2], name, "-Iinc")
            self.assert_nops([1], name)

    def test_errors_name_the_header_or_the_file(self) -> None:
        self.write("é/bad.h", "\nv_wrong v0, v1\n")
        self.write("é/k.S", text('#include "bad.h"'))
        self.assert_refused("é/bad.h:2: invalid instruction", "list", "é/k.S")
        self.write("é/k.S", '\n#include "absent.h"\ns_endpgm\n')
        self.assert_refused("é/k.S:2: 'absent.h' file not found in `#include", "list", "é/k.S")

    def test_a_file_that_a_macro_names_keeps_its_own_macros(self) -> None:
        self.write("d/a.inc", ".macro pad n\nat\\@:\ns_nop \\n\\()0\n.endm\ntake b\n")
        self.write("d/b.inc", "s_nop 7\n")
        self.assert_nops([7, 10, 20], self.write("d/k.s", text(BY_MACRO + "take a\npad 1\npad 2")))
        self.write("d/k.s", text(BY_MACRO + "take c"))
        self.assert_refused("cannot .include 'c.inc'", "list", "d/k.s")

    def test_incbin(self) -> None:
        self.write('d"/n.bin', NOPS)
        self.write('d"/k.s',
                   text('.incbin "n.bin"\nx: .INCBIN "n.bin", 8\n.incbin "n.bin", 4, 2*2'))
        self.assert_nops([1, 2, 3, 3, 2], 'd"/k.s')

    def test_incbin_where_bare_words_are_substituted(self) -> None:
        self.write("count", NOPS)
        self.assert_nops([1], self.write("k.s", text('.altmacro\n.incbin "count", 0, 4')))

    def test_pipes_and_devices_are_not_opened(self) -> None:
        self.write("d/good.co", self.code())
        os.mkfifo(self.home / "d/pipe.inc")
        for body in ('.include "pipe.inc"', '.incbin "pipe.inc"', '.IncBin "/dev/zero"',
                     BY_MACRO + "take pipe", '.irp op,incbin\n.\\op "pipe.inc"\n.endr',
                     '#include "pipe.inc"', '#define F "/dev/zero"\n#include F'):
            self.write("d/k.s", text(body))
            report = self.report("list", "d", status=2)
            self.assertIn("pipe or device", report["problems"][0]["message"])
            self.assertEqual(len(report["objects"]), 1)
        self.write("d/k.s", text('.if 0\n.incbin "pipe.inc"\n.endif\n#define F "pipe.inc"'))
        self.wavelint("list", "d")


class InAnArchive(IncludeTest):
    def test_members_are_seen(self) -> None:
        members = {
            "k.S": text('#include "a.h"\ns_nop N\n.include "b.inc"\n' + BY_MACRO +
                        'take c\n.incbin "n.bin", 4, 4\n.incbin "n.bin"'),
            "a.h": b'#define NEXT "deep.h"\n#include NEXT\n',
            "deep.h": b"#define N 4\n",
            "b.inc": b"; " + b"long " * 20000 + b"\ns_nop 5\n",
            "c.inc": b"s_nop 6\n",
            "n.bin": NOPS,
        }
        self.write("b.inc", "s_nop 9\n")
        self.write("a.h", "#define N 9\n")
        below = {"./src/" + name: content for name, content in members.items()}
        for archive in (zip_file(members), tar_file(below), ar_file(members),
                        gzip.compress(tar_file({"inner.zip": zip_file(below)}))):
            self.assert_nops([4, 5, 6, 2, 1, 2, 3], self.write("archive", archive))

    def test_other_directories_and_links(self) -> None:
        members = {"src/k.S": text('#include "../inc/a.h"\n#include <b.h>\n.include "c.inc"'),
                   "inc/a.h": b"s_nop 1\n", "inc/b.h": b"s_nop 2\n", "inc/real.inc": b"s_nop 3\n"}
        self.write("a.tar", tar_file(members, {"src/c.inc": "../inc/real.inc"}))
        self.assert_nops([1, 2, 3], "a.tar", "-Iinc")

    def test_a_finding_names_the_member(self) -> None:
        hazard = b"v_readfirstlane_b32 s4, v0\nglobal_load_dword v1, v2, s[4:5]\n"
        self.write("a.tar", tar_file({"src/k.S": text('#include "a.h"'), "src/a.h": hazard}))
        self.assertRegex(self.wavelint("a.tar", status=1).stdout, r"(^|\s)src/a\.h:2")

    def test_no_file_on_disk_is_seen(self) -> None:
        self.write("note", f"{SECRET}\n")
        bodies = []
        for path in ("note", f"{self.home}/note", f"../../../../../..{self.home}/note", "link"):
            bodies += [
                f'#include "{path}"', f"#include <{path}>", f'.include "{path}"',
                f'.incbin "{path}"', f'#define F "{path}"\n#include F',
                f'.irp f,"{path}"\n.include "\\f"\n.endr',
                f'.irp op,CLUDE\n.IN\\op "{path}"\n.endr',
                f'.irp op,CBIN\n.IN\\op "{path}"\n.endr',
                f'.purgem .include\n.irp op,clude\n.in\\op "{path}"\n.endr',
                f'#if !__has_include("{path}")\n#error unseen\n#endif',
            ]
        members = {f"k{number}.S": text(body) for number, body in enumerate(bodies)}
        self.write("a.tar", tar_file(members, {"link": f"{self.home}/note"}))
        for tool in TOOLS:
            report = self.report("list", "a.tar", "--assembler", tool, "-I", self.home, status=2)
            self.assertEqual(report["objects"], [])
            self.assertEqual(len(report["problems"]), len(bodies))
            self.assertNotIn(SECRET, str(report))
