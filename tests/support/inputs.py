"""Kernels with known findings, for gfx942, and the schema of the reports."""

import json
from typing import Any

import jsonschema

from support import ROOT, ProgramTest, kernel, source

SCHEMA = json.loads((ROOT / "docs" / "report.schema.json").read_text())

# One error at offset 4: the load needs five wait states after a VALU wrote its base.
SPACING = """v_readfirstlane_b32 s4, v0
global_load_dword v1, v2, s[4:5]
s_waitcnt vmcnt(0)
"""
CLEAN = "v_mov_b32 v1, 0\n"


def missing_wait(distance: int = 0) -> str:
    """One error: a load's result is used `distance` instructions later, with no wait."""
    return ("global_load_dword v3, v2, s[6:7]\n" + "v_mov_b32 v9, 0\n" * distance
            + "v_add_f32 v4, v3, v3\ns_waitcnt vmcnt(0)\n")


def saved_forms(text: str) -> dict[str, bytes]:
    """The same text as editors and shells on Windows save it."""
    windows = text.replace("\n", "\r\n")
    return {
        "utf-8": text.encode(),
        "crlf": windows.encode(),
        "byte-order mark": windows.encode("utf-8-sig"),
        "utf-16le": ("\ufeff" + windows).encode("utf-16-le"),
        "utf-16be": ("\ufeff" + windows).encode("utf-16-be"),
        "no final newline": text.rstrip().encode(),
    }


def validate(report: Any, command: str) -> None:
    jsonschema.Draft202012Validator(SCHEMA | {"$ref": f"#/$defs/{command}"}).validate(report)


class KernelTest(ProgramTest):
    def build(self, name: str, **bodies: str) -> str:
        """A code object with a kernel for each keyword."""
        return self.assemble(name, source("".join(kernel(b, k) for k, b in bodies.items())))

    def build_named(self, name: str, symbol: bytes, body: str = SPACING) -> str:
        """A kernel whose symbol is any bytes, even those that no assembler takes."""
        stand_in = "Q" * len(symbol)
        image = (self.home / self.build(name, **{stand_in: body})).read_bytes()
        return self.write(name, image.replace(stand_in.encode(), symbol))

    def build_example(self, name: str, severity: str) -> str:
        """A code object whose worst finding has this severity, from a rule's failing example."""
        for rule in self.report("rules"):
            if rule["severity"] != severity or "example" not in rule:
                continue
            target = rule["example"]["target"]
            if not target.startswith("gfx9"):
                continue
            self.assemble(name, f"k:\n.type k,@function\n{rule['example']['failing']}s_endpgm\n",
                          target)
            found = self.report("check", "--severity", "note", name, status=None)["findings"]
            if found and {finding["severity"] for finding in found} <= {severity, "note"}:
                if any(finding["severity"] == severity for finding in found):
                    return name
        self.fail(f"no rule's example gives a {severity}")

    def check(self, *arguments: str, status: int) -> Any:
        report = self.report("check", *arguments, status=status)
        validate(report, "check")
        return report

    def spacing_rule(self) -> str:
        report = self.check(self.build("probe.o", k=SPACING), status=1)
        (self.home / "probe.o").unlink()
        return str(report["findings"][0]["rule"])
