"""The environment that scripts/install-conda-packages makes."""

import os
import sys
from pathlib import Path

from support import ROOT

PREFIX = Path(os.environ.get("WAVELINT_CONDA") or ROOT / "build-conda")
PYTHON = PREFIX / "bin" / "python"
SKIPPED = 77  # to meson


def require() -> None:
    """Ends the test program if there is none: as skipped, but under .ci/run as failed."""
    if not (PREFIX / "wavelint-packages").exists():
        print(f"no packages are in {PREFIX}: run scripts/install-conda-packages", file=sys.stderr)
        sys.exit(1 if os.environ.get("WAVELINT_REQUIRE_CONDA") else SKIPPED)
