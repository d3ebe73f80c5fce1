"""--only-target."""

from inputs import SPACING, KernelTest
from support import kernel

MACH_OFFSET, UNKNOWN_MACH = 48, 0xfe


class OnlyTarget(KernelTest):
    def setUp(self) -> None:
        super().setUp()
        for n, target in enumerate(["gfx90a:xnack+", "gfx90a:xnack-", "gfx942", "gfx950"]):
            self.assemble(f"d/{n}.o", kernel(SPACING, target=target), target)

    def checked(self, *arguments: str) -> list[str]:
        return [found["target"] for found in self.check(*arguments, "d", status=1)["objects"]]

    def test_it_picks_processors_and_settings(self) -> None:
        self.assertEqual(self.checked("--only-target", "gfx90a"),
                         ["gfx90a:xnack+", "gfx90a:xnack-"])
        self.assertEqual(self.checked("--only-target", "gfx90a:xnack-"), ["gfx90a:xnack-"])
        self.assertEqual(self.checked("--only-target", "gfx942,gfx950"), ["gfx942", "gfx950"])
        self.assertEqual(len(self.report("list", "--only-target=gfx950", "d")["objects"]), 1)

    def test_generic_code_runs_on_its_members(self) -> None:
        self.assemble("d/generic.o", kernel(SPACING), "gfx9-4-generic",
                      "--amdhsa-code-object-version=6")
        self.assertEqual(self.checked("--only-target", "gfx950"), ["gfx950", "gfx9-4-generic"])
        self.assertEqual(self.checked("--only-target", "gfx9-4-generic"), ["gfx9-4-generic"])

    def test_it_picks_before_target_reinterprets(self) -> None:
        self.assertEqual(self.checked("--only-target", "gfx942", "--target", "gfx950"), ["gfx950"])

    def test_code_for_an_unknown_processor_is_no_problem(self) -> None:
        image = bytearray((self.home / "d/2.o").read_bytes())
        image[MACH_OFFSET] = UNKNOWN_MACH
        self.write("d/future.o", bytes(image))
        self.check("d", status=2)
        summary = self.check("--only-target", "gfx942", "d", status=1)["summary"]
        self.assertEqual(summary["other_targets"], 4)

    def test_a_target_without_code_is_never_clean(self) -> None:
        self.assert_refused("no code is for gfx1100; there is some for gfx90a, gfx942, gfx950",
                            "--only-target", "gfx1100", "d")
        self.assert_refused("--only-target: ", "--only-target", "gfx9000", "d")

    def test_what_is_recorded_for_other_targets_is_not_stale_or_unused(self) -> None:
        self.wavelint("--write-baseline", "b.json", "d")
        self.write(".wavelint.yaml", "version: 1\nwaivers:\n  - {rule: spacing, target: gfx950}\n")
        report = self.check("--baseline", "b.json", "--only-target", "gfx942", "d", status=0)
        self.assertEqual((report["summary"]["stale"], report["unused_waivers"]), (0, []))
