"""Cycles by source line, and measured cycles beside them."""

import csv
import io
import json
from typing import Any

from scheduled import ADD, LOAD, SchedTest, loop, with_lines
from support import kernel, source

WAIT = "s_waitcnt vmcnt(0)\n"
BODY = ADD + loop(LOAD + WAIT + "v_mov_b32 v2, v1\n")
LOCATED = ('.file 1 "kernel.py"\n.loc 1 7\n' + ADD +
           loop(".loc 1 9\n" + LOAD + WAIT + ".loc 1 10\nv_mov_b32 v2, v1\n"))
# Instruction, address, hits, latency and idle time.
ROWS = [("; k", 5888, 0, 0, 0), ("v_add_f32_e32 v4, v5, v6", 5888, 2, 8, 0),
        (LOAD.strip(), 5892, 20, 80, 320), (WAIT.strip(), 5900, 20, 18000, 0),
        ("v_mov_b32_e32 v2, v1", 5904, 20, 80, 0), ("s_cbranch_scc1 65531", 5908, 20, 80, 0)]


def as_csv(rows: list[Any]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow("CodeObj Vaddr Instruction Hitcount Latency Stall Idle Source".split())
    writer.writerows([7, address, name, hits, latency, 0, idle, 'a "b",c']
                     for name, address, hits, latency, idle in rows)
    return text.getvalue()


def as_json(rows: list[Any]) -> str:
    return json.dumps({"code": [[name, 0, n, "", 7, address, hits, latency, 0, idle]
                                for n, (name, address, hits, latency, idle) in enumerate(rows)]})


class Lines(SchedTest):
    def test_lines_add_up_to_the_function_in_assembly_and_in_a_binary(self) -> None:
        text = with_lines(LOCATED)
        for file in self.write("k.s", source(text)), self.assemble("k.o", text):
            (function,) = self.report("sched", "--by-line", "--annotate", file)["functions"]
            lines = function["lines"]
            self.assertEqual([line["line"] for line in lines], [9, 10, 7])
            self.assertTrue(lines[0]["file"].endswith("kernel.py"))
            self.assertEqual(sum(line["cycles"] for line in lines), function["cycles"])
            self.assertEqual(function["loops"][0]["stalls"][0]["line"], 9)
            self.assertEqual([step["line"] for step in function["listing"]][:4], [7, 9, 9, 10])
            self.assertIn("kernel.py:9 (vmem-latency)",
                          self.wavelint("sched", "--by-line", file).stdout)

    def test_a_binary_without_lines_says_how_to_get_them(self) -> None:
        file = self.assemble("k.o", kernel(BODY))
        self.assertIn("-gline-tables-only", self.wavelint("sched", "--by-line", file).stdout)


class Trace(SchedTest):
    def test_both_formats_are_laid_over_the_code(self) -> None:
        for text in (as_csv(ROWS), "\ufeff" + as_csv(ROWS), as_json(ROWS) + "\n",
                     as_json(ROWS).encode("utf-16")):
            function = self.study(BODY, "gfx942", "--annotate", "--trace", self.write("t", text))
            self.assertEqual(function["loops"][0]["measured_cycles"], 20 + 900 + 4 + 4)
            self.assertEqual(function["measured_cycles"], 4 + 928)
            self.assertEqual(function["listing"][1]["measured"],
                             {"hits": 20, "cycles": 20, "stall": 0})
            self.assertEqual(function["trace_differences"][0]["instruction"], WAIT.strip())
        shown = self.wavelint("sched", "--waves=1", "--annotate", "--trace=t", "k.s").stdout
        self.assertIn("measured 900, estimated 500, in 20 hits", shown)
        self.assertRegex(shown, r"500 +496 +900 +20  s_waitcnt")

    def test_a_trace_of_other_code_is_a_problem(self) -> None:
        trace = self.write("t.csv", as_csv(ROWS))
        report = self.report("sched", "--trace", trace, self.program(ADD * 9), status=2)
        self.assertIn("another build", report["problems"][0]["message"])
        self.assertNotIn("trace_differences", report["functions"][0])

    def test_a_bad_trace_is_refused(self) -> None:
        for text, words in [("", "neither"), ("a,b\n1,2\n", "neither"), ("{", "malformed JSON"),
                            ('{"code": [[1]]}', "row 1"), ('{"a": 1}', '"code"'),
                            (as_json(ROWS) * 2, "malformed JSON"),
                            (as_csv(ROWS).replace("\n", "\n\0", 3), "NUL"),
                            (as_csv(ROWS[:1]), "no instruction"),
                            (as_csv(ROWS).replace("18000", "-1"), "row 5 has no valid Latency")]:
            self.assert_refused(words, "sched", "--trace", self.write("t", text),
                                self.program(BODY))
        self.assert_refused("no.csv", "sched", "--trace=no.csv", self.program(BODY))
