"""Each folder includes only from itself and those above it, and no files do so in a circle."""

import graphlib
import re
import unittest
from pathlib import Path

from harness import ROOT

ANALYZER = ["analyzer/base", "analyzer/isa", "analyzer/load", "analyzer/flow", "analyzer/values"]
# include/ holds the finding that hazards/ fills in, so it stands just above that.
LIBRARY = [*ANALYZER, "include", "hazards", "sched", "drm", "lib"]
# None of these includes from another.
CLIENTS = ["cli", "python", "hook"]
NOT_LAYERED = ["samples", "tests"]

# The program's commands that are a call of the library, and nothing more.
THIN_COMMANDS = ["check", "diff", "fix", "sched"]


def allowed_for(folder: str) -> list[str]:
    if folder == "include":
        return [folder]
    if folder == "drm":
        return [*ANALYZER, folder]
    if folder in CLIENTS:
        return [*LIBRARY, folder]
    return LIBRARY[:LIBRARY.index(folder) + 1]


def includes(source: str) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*"([^"]+)"', source, re.M)


def forbidden_includes(folder: str, source: str) -> list[str]:
    allowed = tuple(other + "/" for other in allowed_for(folder))
    return [header for header in includes(source)
            if not header.startswith(allowed) or ".." in header]


def sources(folder: str) -> dict[str, str]:
    return {str(file.relative_to(ROOT)): file.read_text()
            for file in sorted((ROOT / folder).rglob("*.[ch]"))}


def find_circle(files: dict[str, str]) -> list[str]:
    """Files that include each other in a circle, or none. A .c file and its header are one."""
    needs: dict[str, set[str]] = {}
    for name, source in files.items():
        unit = str(Path(name).with_suffix(""))
        included = {str(Path(header).with_suffix("")) for header in includes(source)}
        needs.setdefault(unit, set()).update(included - {unit})
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


class Layers(unittest.TestCase):
    def test_includes_point_upward(self) -> None:
        for folder in LIBRARY + CLIENTS:
            for name, source in sources(folder).items():
                with self.subTest(file=name):
                    self.assertEqual(forbidden_includes(folder, source), [])

    def test_every_folder_has_a_place(self) -> None:
        folders = [path for path in [*ROOT.iterdir(), *(ROOT / "analyzer").iterdir()]
                   if (path / "meson.build").exists() and any(path.rglob("*.[ch]"))]
        self.assertLessEqual({str(path.relative_to(ROOT)) for path in folders},
                             {*LIBRARY, *CLIENTS, *NOT_LAYERED})

    def test_wrong_includes_are_noticed(self) -> None:
        for folder, header in [("analyzer/isa", "hazards/rule.h"), ("drm", "sched/model/model.h"),
                               ("sched", "sched/../cli/options.h"), ("hazards", "rule.h"),
                               ("lib", "cli/messages.h"), ("hook", "cli/options.h")]:
            self.assertEqual(forbidden_includes(folder, f'#include "{header}"\n'), [header])

    def test_thin_commands_use_the_public_header(self) -> None:
        for command in THIN_COMMANDS:
            for header in includes((ROOT / "cli" / f"{command}.c").read_text()):
                self.assertRegex(header, "^(cli|include)/", command)

    def test_no_command_sweeps_by_itself(self) -> None:
        for name, source in sources("cli").items():
            self.assertNotRegex(source, r"wl_(serve|sweep)\(", name)

    def test_one_file_drives_the_checker(self) -> None:
        callers = [name for folder in ["lib", *CLIENTS] for name, source in sources(folder).items()
                   if "wl_check_function(" in source]
        self.assertEqual(callers, ["lib/checker.c"])


class Circles(unittest.TestCase):
    def test_no_files_include_each_other_in_a_circle(self) -> None:
        # Includes point upward, so a circle cannot leave its folder.
        for folder in LIBRARY + CLIENTS:
            with self.subTest(folder=folder):
                self.assertEqual(find_circle(sources(folder)), [])

    def test_a_circle_through_a_source_file_is_noticed(self) -> None:
        files = {"a.c": '#include "a.h"\n#include "b.h"', "b.h": '#include "c.h"'}
        self.assertEqual(find_circle(files), [])
        self.assertEqual(set(find_circle(files | {"c.c": '#include "a.h"'})), {"a", "b", "c"})


if __name__ == "__main__":
    unittest.main()
