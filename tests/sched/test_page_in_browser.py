"""The HTML page, by mouse and keyboard. $CHROMIUM and $CHROMEDRIVER may name those programs."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from scheduled import ADD, EARLY_READ, LOAD, MARKUP, MFMA, SchedTest, loop, ping_pong, with_lines
from support import TIMEOUT_SECONDS, kernel, source
from test_source import BODY, LOCATED, ROWS, WAIT, as_csv

OFFLINE = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
           "--disable-background-networking", "--disable-component-update"]
TWO_LOOPS = loop(MFMA * 4, "main") + "s_nop 15\n" + loop(LOAD + WAIT, "rest")
READ = "v_mov_b32_e32 v4, v8"


class Page(SchedTest):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it will not start as root
        for argument in OFFLINE + sandbox:
            options.add_argument(argument)
        driver = Service(shutil.which(os.environ.get("CHROMEDRIVER", "chromedriver")))
        cls.browser = webdriver.Chrome(service=driver, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *arguments: str, status: int = 0, width: int = 1300) -> None:
        self.wavelint("sched", "--format=html", "-o", "page.html", *arguments, status=status)
        self.browser.set_window_size(width, 900)
        self.browser.get((self.home / "page.html").as_uri())

    def open_kernel(self, body: str, *options: str) -> None:
        self.open("--waves=1", *options, self.program(body))

    def find(self, query: str) -> Any:
        return self.browser.find_element(By.CSS_SELECTOR, query)

    def texts(self, query: str) -> list[str]:
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", query)

    def text(self, query: str) -> str:
        return "".join(self.texts(query))

    def picked(self) -> str:
        return self.text("#listing .picked .code")

    def chosen(self, query: str) -> str:
        return self.text(query + " :checked")

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def wait_until(self, condition: Any) -> None:
        WebDriverWait(self.browser, TIMEOUT_SECONDS, 0.05).until(lambda _: condition())

    def drawing(self) -> str:
        return self.browser.execute_script("return canvas.toDataURL()")

    def lanes(self) -> list[str]:
        return self.browser.execute_script("return timeline.lanes.map(lane => lane.name)")

    def click_timeline(self, x: float, y: float) -> None:
        canvas = self.find("#timeline")
        webdriver.ActionChains(self.browser).move_to_element_with_offset(
            canvas, x - canvas.size["width"] / 2, y - canvas.size["height"] / 2).click().perform()

    def test_a_hazard_shows_its_own_cause_and_its_cure(self) -> None:
        self.open_kernel(MFMA + MFMA.replace("8:11", "12:15") + "v_mov_b32 v4, v8\n")
        self.find("#hazards a").click()
        self.assertEqual(self.picked(), READ)
        self.assertEqual(self.texts("#listing .cause .code"), [MFMA.strip()])
        self.assertEqual(self.texts("#listing .awaited"), [])
        self.assertRegex(self.text("#detail"), r"cause: 0x0 v_mfma.*help: put `s_nop \d` before")
        self.find("#detail a").click()
        self.assertEqual(self.picked(), MFMA.strip())

    def test_every_hazard_is_listed(self) -> None:
        self.open_kernel((EARLY_READ + "s_nop 15\n") * 250)
        self.assertEqual(len(self.texts("#hazards .entry")), 250)

    def test_it_keeps_its_place(self) -> None:
        self.open(self.write("k.s", source(kernel(ADD, "first") + kernel(TWO_LOOPS, "second"))))
        first = self.text("#headline"), self.text("#detail")
        Select(self.find("#function")).select_by_index(1)
        self.find("#search").send_keys("s_waitcnt", Keys.ENTER)
        parts = ["#function :checked", "#scope :checked", "#headline", "#detail", ".picked"]
        before = [self.text(part) for part in parts]
        self.browser.refresh()
        self.assertEqual([self.text(part) for part in parts], before)
        self.assertEqual(self.picked(), WAIT.strip())
        self.browser.back()
        self.browser.back()
        self.wait_until(lambda: self.chosen("#function") == "first (gfx942)")
        self.assertEqual((self.text("#headline"), self.text("#detail")), first)
        self.browser.get(self.browser.current_url + "#function=gone")
        self.wait_until(lambda: "does not have the place" in self.text("#notice"))

    def test_it_opens_on_the_main_loop_and_follows_a_pick_out_of_it(self) -> None:
        self.open_kernel(TWO_LOOPS)
        self.assertRegex(self.chosen("#scope"), "^main loop at 0x0 ")
        self.assertIn("the most matrix FLOPs", self.text("#reason"))
        self.assertRegex(self.text("#headline"), r"bound by mai; \d+ FLOPs .* \d+% of peak")
        self.find("#search").send_keys("0x32", Keys.ENTER)
        self.assertEqual(self.picked(), WAIT.strip())
        self.assertIn("bound by vmem-latency", self.text("#headline"))
        self.assertIn("vmem", self.lanes())

    def test_a_body_before_its_header_keeps_its_barriers_and_advice(self) -> None:
        self.open_kernel("s_branch .Lhead\n.Lbody:\n; sched_barrier mask(0x00000000)\n"
                         "flat_load_dword v1, v[2:3]\ns_waitcnt 0\n"
                         f".Lhead:\n{ADD}s_cbranch_scc1 .Lbody\n")
        self.assertIn("loop at 0x10", self.chosen("#scope"))
        self.assertIn("0x4 sched_barrier", self.text("#barriers"))
        self.assertIn("0x4 advice[flat-in-loop]", self.text("#advice"))

    def test_waits_and_branches_are_links(self) -> None:
        self.open_kernel(BODY)
        for index in 0, 1:
            self.find("#stalls a").click()
            self.assertEqual(self.picked(), WAIT.strip())
            self.browser.find_elements(By.CSS_SELECTOR, "#listing a")[index].click()
            self.assertEqual(self.picked(), LOAD.strip())

    def test_the_timeline_of_a_long_loop(self) -> None:
        self.open_kernel(loop((MFMA + ADD * 3) * 1250 + EARLY_READ + (MFMA + ADD * 3) * 1250 +
                              LOAD + WAIT))
        self.assertTrue(10 < len(self.texts("#listing .row")) < 100)
        self.click_timeline(self.find("#timeline").size["width"] - 20, 42)
        self.assertEqual(self.picked(), WAIT.strip())
        middle = self.browser.execute_script("return diamondX(timeline.diamonds.at(-1))")
        for offset in -4, 4:  # each pixel is several instructions
            self.click_timeline(middle + offset, 25)
            self.assertEqual(self.picked(), READ)
        whole = self.drawing()
        self.press("+")
        self.assertNotEqual(self.drawing(), whole)
        self.find("#zoom-fit").click()
        self.assertEqual(self.drawing(), whole)

    def test_a_pick_is_scrolled_into_sight(self) -> None:
        self.open_kernel(ADD * 200)
        self.find("#listing").send_keys(Keys.PAGE_DOWN * 2, Keys.DOWN * 30)
        for pane in "#listing", "#source":
            box, row = self.find(pane).rect, self.find(pane + " .picked").rect
            self.assertTrue(box["y"] < row["y"] <= box["y"] + box["height"] - row["height"], pane)

    def test_each_wave_has_a_lane(self) -> None:
        body = MFMA * 8 + "s_barrier\n" + ADD * 8 + "s_barrier\n"
        self.open("--block=512", self.write("k.s", source(ping_pong(body))))
        self.assertEqual(self.lanes()[:3], ["wave 0", "wave 4", "mai"])
        self.assertIn("staggered", self.text("#reason"))

    def test_the_source_stands_beside_the_listing(self) -> None:
        self.write("kernel.py", "\n" * 8 + f"x = load(p)  # {MARKUP}\ny = x\n")
        self.open("--waves=1", self.assemble("k.o", with_lines(LOCATED)))
        self.find("#search").send_keys("kernel.py:10", Keys.ENTER)
        self.assertEqual(self.text("#source .picked .code"), "y = x")
        self.browser.find_elements(By.CSS_SELECTOR, "#source .pickable")[1].click()
        self.assertEqual(self.picked(), WAIT.strip())
        self.assertIn(MARKUP, self.text("#source .picked"))
        self.assertRegex(self.text("#lines"), r"loopkernel.py:9 5\d\d cycles")

    def test_a_trace_is_laid_over_it(self) -> None:
        self.open_kernel(BODY, "--trace", self.write("t.csv", as_csv(ROWS)))
        self.assertIn("(measured 928)", self.text("#headline"))
        self.assertIn("measured", self.lanes())
        self.find("#differences a").click()
        self.assertEqual(self.text("#listing .picked .measured").strip(), "900")

    def test_like_named_kernels_are_told_apart_and_filtered(self) -> None:
        text = source(kernel(ADD, "_Z1kPf") + kernel(LOAD, "_Z1kPi"))
        self.open(self.write("a.s", text), self.write("b.s", text))
        self.assertEqual(len(set(self.texts("#function option"))), 4)
        self.find("#filter").send_keys("int* b.s")
        self.assertEqual(self.texts("#function option"), ["k(int*) (b.s, gfx942)"])
        self.browser.refresh()
        self.assertIn("k(int*): b.s", self.text("#about"))

    def test_selected_text_stays(self) -> None:
        self.open_kernel(LOAD + ADD * 500)
        code = self.find("#listing .code")
        webdriver.ActionChains(self.browser).move_to_element_with_offset(code, -100, 0) \
            .click_and_hold().move_by_offset(150, 36).release().perform()
        selection = "return getSelection().toString()"
        selected = self.browser.execute_script(selection)
        self.assertIn("s[4:5]", selected)
        rows = len(self.texts("#listing .row"))
        self.browser.execute_script("document.querySelector('#listing').scrollTop = 4000")
        self.wait_until(lambda: len(self.texts("#listing .row")) != rows)
        self.assertEqual(self.browser.execute_script(selection), selected)

    def test_the_keyboard_alone_in_a_narrow_window(self) -> None:
        self.open(self.program(BODY), width=400)
        self.assertTrue(self.browser.execute_script(
            "const page = document.documentElement; return page.scrollWidth <= page.clientWidth"))
        self.press(Keys.TAB * 9, Keys.DOWN)
        self.assertEqual(self.browser.switch_to.active_element, self.find("#listing"))
        self.assertNotEqual(self.picked(), "")
        self.press("/", "vmcnt", Keys.ENTER, Keys.ESCAPE)
        self.assertEqual((self.picked(), self.text("#found")), (WAIT.strip(), "1 of 1"))
        self.press(Keys.ENTER)
        self.assertEqual(self.picked(), LOAD.strip())
        self.press(Keys.END)
        self.assertEqual(self.picked(), "s_endpgm")

    def test_the_timeline_follows_a_switch_to_dark(self) -> None:
        def prefer(scheme: str) -> None:
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})

        prefer("light")
        self.open_kernel(BODY)
        light = self.drawing()
        prefer("dark")
        self.wait_until(lambda: self.drawing() != light)

    def test_names_stay_text(self) -> None:
        self.open(self.write("k.s", source(kernel(ADD) + kernel(EARLY_READ, MARKUP))), "<b>.co",
                  status=2)
        Select(self.find("#function")).select_by_index(1)
        self.browser.refresh()
        self.assertEqual(self.browser.title, f"{MARKUP} - wavelint sched")
        self.assertIn("<b>.co", self.text("#problems"))
        self.assertEqual(self.texts("img"), [])

    def test_a_page_without_functions_says_why(self) -> None:
        self.open("absent.co", status=2)
        self.assertIn("absent.co", self.text("#problems"))
        self.assertEqual(self.text("#headline"), "No function could be timed.")
