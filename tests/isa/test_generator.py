"""The generator refuses tables that are ambiguous or malformed, and says where."""

import shutil
import tempfile
import unittest
from pathlib import Path

from generate import generate
from text import TableError

TABLES = Path(__file__).resolve().parents[2] / "analyzer/isa/tables"
MOVE = "VOP1 vdst:b32 src0:i32\n\tv_mov_b32 0x01 0x01 0x01 0x01 0x01 0x01\n"


def generated(rows: str) -> dict[str, str]:
    """With `rows` as the only instructions."""
    with tempfile.TemporaryDirectory() as directory:
        tables = Path(directory)
        for name in ("encodings.txt", "names.txt", "processors.txt"):
            shutil.copy(TABLES / name, tables)
        (tables / "dual.txt").touch()
        (tables / "instructions").mkdir()
        (tables / "instructions/rows.txt").write_text(rows, newline="")
        return generate(tables)


class Generator(unittest.TestCase):
    def refuses(self, rows: str, reason: str) -> None:
        with self.assertRaisesRegex(TableError, reason):
            generated(rows)

    def test_a_row_becomes_an_operation(self) -> None:
        self.assertIn("WL_OP_V_MOV_B32,", generated(MOVE)["ops.h"])

    def test_crlf_and_a_byte_order_mark_change_nothing(self) -> None:
        self.assertEqual(generated("\ufeff" + MOVE.replace("\n", "\r\n")), generated(MOVE))

    def test_two_rows_with_one_opcode(self) -> None:
        self.refuses(MOVE + "\tv_other - 0x01 - - - -\n",
                     "rows.txt:2 and rows.txt:3 have the same encoding on gfx900")

    def test_a_row_where_another_has_its_vop3_form(self) -> None:
        self.refuses(MOVE + "VOP3 vdst:b32\n\tv_other - - 0x181 - - -\n", "the same encoding")

    def test_rows_may_share_an_opcode_if_no_processor_has_both(self) -> None:
        rows = ("VOP1 | needs=mad-mix-insts\n\tv_one - 0x01 - - - -\n"
                "VOP1 | needs=fma-mix-insts\n\tv_other - 0x01 - - - -\n")
        self.assertIn("v_other", generated(rows)["tables.c"])

    def test_an_opcode_too_wide_for_its_field(self) -> None:
        self.refuses("VOP2\n\tv_wide 0x40 - - - - -\n", "rows.txt:2: the opcode does not fit")

    def test_an_encoding_that_the_family_lacks(self) -> None:
        self.refuses("VOP3P\n\tv_early 0x01 - - - - -\n", "gfx80 has no encoding VOP3P")

    def test_a_misspelt_feature(self) -> None:
        self.refuses("VOP1 | needs=dot99\n\tv_dot - 0x01 - - - -\n", "no processor has .* dot99")

    def test_a_missing_column(self) -> None:
        self.refuses("VOP1\n\tv_short 0x01 0x01\n", "rows.txt:2: expected an opcode")


if __name__ == "__main__":
    unittest.main()
