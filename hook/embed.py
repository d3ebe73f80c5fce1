"""Usage: embed.py LIBRARY OUTPUT. Writes the tool's shared library as a C array."""

import sys
from pathlib import Path

image = Path(sys.argv[1]).read_bytes()
rows = (",".join(map(str, image[start:start + 32])) + ",\n" for start in range(0, len(image), 32))
Path(sys.argv[2]).write_text(
    '#include "lib/hook.h"\n'
    f"const unsigned char wl_hook_image[] = {{\n{''.join(rows)}}};\n"
    "const size_t wl_hook_image_size = sizeof(wl_hook_image);\n")
