"""Each folder includes only from itself and the folders above it."""

import re
import unittest

from harness import ROOT

# include/ holds the finding that hazards/ fills in, so it stands just above that.
ORDER = ["analyzer/base", "analyzer/isa", "analyzer/load", "analyzer/flow", "analyzer/values",
         "include", "hazards", "sched", "drm", "lib", "cli"]


def allowed_for(folder):
    if folder == "include":
        return [folder]
    if folder == "drm":
        return [other for other in ORDER if other.startswith("analyzer/")] + [folder]
    return ORDER[:ORDER.index(folder) + 1]


def forbidden_includes(folder, source):
    allowed = tuple(other + "/" for other in allowed_for(folder))
    return [header for header in re.findall(r'^\s*#\s*include\s*"([^"]+)"', source, re.M)
            if not header.startswith(allowed) or ".." in header]


class Layers(unittest.TestCase):
    def test_includes_point_upward(self):
        for folder in ORDER:
            for file in sorted((ROOT / folder).rglob("*.[ch]")):
                with self.subTest(file=str(file.relative_to(ROOT))):
                    self.assertEqual(forbidden_includes(folder, file.read_text()), [])

    def test_every_analyzer_folder_has_a_place(self):
        folders = {file.relative_to(ROOT).parts[1] for file in ROOT.glob("analyzer/**/*.[ch]")}
        self.assertEqual({"analyzer/" + folder for folder in folders}, set(ORDER[:5]))

    def test_wrong_includes_are_noticed(self):
        for folder, header in [("analyzer/isa", "hazards/rule.h"), ("drm", "sched/model/model.h"),
                               ("sched", "sched/../cli/options.h"), ("hazards", "rule.h")]:
            self.assertEqual(forbidden_includes(folder, f'#include "{header}"\n'), [header])


if __name__ == "__main__":
    unittest.main()
