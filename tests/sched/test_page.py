"""The HTML page, in Chromium. $CHROMIUM names the browser if it is not `chromium` on PATH."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest
from typing import Any

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import TIMEOUT_SECONDS, kernel, source

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update"]
MARKUP = "</script><!--<img src=x onerror=document.title='taken'>"

# Uses the page as a reader would, and notes what it then shows.
TOUR = """
const seen = { errors: [] };
window.onerror = message => seen.errors.push(message);
const get = query => document.querySelector(query);
const choose = (id, index) => {
    get(id).selectedIndex = index;
    get(id).dispatchEvent(new Event("change"));
};
const picked = () => get(".row.picked .code")?.textContent;
seen.headline = get("#headline").textContent;
seen.rows = document.querySelectorAll("#rows .row").length;
seen.problems = get("#problems").textContent;

const canvas = get("#timeline"), box = canvas.getBoundingClientRect();
const whole = canvas.toDataURL();
canvas.dispatchEvent(new MouseEvent("click", { clientX: box.right - 20, clientY: box.top + 40 }));
seen.clicked = picked();
get("#zoom-in").click();
seen.zoomed = canvas.toDataURL() !== whole;

get("aside button").click();
seen.hazard = [picked(), get(".row.picked .error")?.textContent];
get("#listing").dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
seen.above = picked();
choose("#scope", 0);
seen.whole = get("#headline").textContent;
choose("#function", 1);
seen.title = document.title;
seen.images = document.images.length;
document.body.replaceChildren("RESULT" + JSON.stringify(seen));
"""


class Page(SchedTest):
    def page(self) -> str:
        """For a kernel of 10,000 instructions with a hazard, one with a wild name, and no file."""
        large = loop((MFMA + ADD * 3) * 2500 + MFMA + "v_mov_b32 v4, v8\n" + LOAD +
                     "s_waitcnt vmcnt(0)\n")
        file = self.write("k.s", source(kernel(large) + kernel(ADD, MARKUP)))
        return self.wavelint("sched", "--format=html", "--waves=1", file, "<b>.co", status=2).stdout

    def tour(self, page: str) -> Any:
        self.write("page.html", page.replace("</body>", f"<script>{{{TOUR}}}</script></body>"))
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it will not start as root
        command = [str(CHROMIUM), *OFFLINE, *sandbox, f"--user-data-dir={self.home / 'profile'}",
                   "--window-size=1200,800", "--dump-dom", (self.home / "page.html").as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, check=True,
                              timeout=TIMEOUT_SECONDS)
        result = re.search(r"RESULT(\{.*\})", done.stdout)
        assert result, done.stderr
        return json.loads(html.unescape(result[1]))

    def test_it_stands_alone_and_holds_no_markup_from_the_input(self) -> None:
        page = self.page()
        self.assertNotRegex(page, r"<img|<b>|<link|<script[^>]* src|https?:|url\(")
        self.assertIn("default-src 'none'", page)

    @unittest.skipUnless(CHROMIUM, "needs Chromium")
    def test_a_reader_can_use_it(self) -> None:
        seen = self.tour(self.page())
        self.assertEqual(seen["errors"], [])
        self.assertRegex(seen["headline"], r"^40\d\d\d cycles an iteration, bound by mai")
        self.assertIn("cycles a pass", seen["whole"])
        self.assertTrue(10 < seen["rows"] < 100, seen["rows"])
        self.assertEqual(seen["clicked"], "s_waitcnt vmcnt(0)")
        self.assertTrue(seen["zoomed"])
        self.assertEqual(seen["hazard"], ["v_mov_b32_e32 v4, v8", "\u25c6 mfma-valu-read"])
        self.assertEqual(seen["above"], MFMA.strip())
        self.assertIn("<b>.co", seen["problems"])
        self.assertEqual((seen["title"], seen["images"]), (f"{MARKUP} - wavelint sched", 0))
