#!/usr/bin/env python3
"""Drive the page of `beamtune serve` in headless Chromium, as a student and a translator do.

Usage: browser.py BEAMTUNE, the path of the binary. Needs the `playwright` package, and `chromium` on the PATH.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

MARKUP = "<img/src=x> </script><b>bold</b>"


class Lab:
    """A running server and a browser."""

    def __init__(self, address: str, browser: Browser) -> None:
        self.address, self.browser = address, browser

    @contextmanager
    def page(self, part: str, width: int = 1280) -> Iterator[Page]:
        """A new visitor's page, which must throw nothing, ask no other server, fit the window and end with no error."""
        faults = list[str]()
        page = self.browser.new_page(viewport={"width": width, "height": 800})
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda sent: None if self.address in sent.url else faults.append(sent.url))
        page.goto(f"{self.address}#part={part}")
        expect(page.locator(f"#{part}")).to_be_visible()
        yield page
        settle(page)
        expect(page.locator(".error:not(:empty)")).to_have_count(0)
        assert not re.search("NaN|undefined|null", page.inner_text("body"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{part} overflows"
        assert not faults, faults
        page.close()


def settle(page: Page) -> None:
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def downloaded(page: Page, name: str) -> str:
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return Path(download.value.path()).read_text()


def check_decode(lab: Lab) -> None:
    for width in [1280, 360]:
        with lab.page("decode", width) as page:
            sentence = "Er isst einen Apfel."
            page.fill("#source", sentence)
            search = page.request.post(f"{lab.address}api/decode", data={"text": sentence}).json()
            best = search["k_best"][0]["text"]
            answer = page.locator("#answer .text")
            settle(page)
            expect(answer).to_have_text(best)
            expect(page.locator("#k-best .text")).to_have_text([entry["text"] for entry in search["k_best"]])
            page.get_by_label("Explain number 2").press("Enter")
            expect(page.locator("#shares")).to_contain_text("number 2")

            page.get_by_label("language model, LM0").press("Home")
            expect(answer).not_to_have_text(best)
            page.click("#own-weights")
            expect(answer).to_have_text(best)

            page.fill("#wanted", best)
            expect(page.locator("#verdict")).to_contain_text("No error")
            page.fill("#wanted", search["k_best"][1]["text"])
            expect(page.locator("#verdict")).to_contain_text("Model error")
            page.fill("#wanted", "He devours an apple.")
            expect(page.locator("#verdict")).to_contain_text("No phrase pair gives “devours”")

            page.click("#open-options")
            expect(page.locator("#options [role=group]")).to_have_count(len(search["options"]))
            page.click("#open-lattice")
            expect(page.locator("#lattice .box.best")).to_have_count(len(search["k_best"][0]["phrases"]))
            page.click("#open-stacks")
            page.click("#next-stack")
            expect(page.locator("#stacks .hypothesis")).to_have_count(len(search["stacks"][0]["shown"]))
            page.press("#filled", "End")
            page.fill("#beam", "1")
            expect(page.locator("#stacks-now")).to_contain_text(f"kept {len(search['stacks'])} hypotheses")
            page.fill("#distortion", "0")
            page.fill("#wanted", "An apple he eats.")
            expect(page.locator("#verdict")).to_contain_text("Beyond the distortion limit")


def check_errors_and_reloads(lab: Lab) -> None:
    with lab.page("decode", 360) as page:
        error = page.locator("#decode-error")
        page.fill("#beam", "0")
        expect(error).to_contain_text("The beam must be a whole number from 1")
        page.fill("#beam", "5")
        page.fill("#source", "Apfel " * 200)
        expect(error).to_contain_text("tokens")
        expect(page.locator("#answer .text")).to_have_count(0)

        page.route("**/api/decode", lambda route: route.abort())
        page.fill("#source", MARKUP)
        expect(error).to_contain_text("The server does not answer")
        page.unroute("**/api/decode")
        page.click("text=Try again")
        expect(page.locator("#answer")).to_contain_text("bold")

        page.click("#noisy-channel")
        settle(page)
        answer = page.inner_text("#answer")
        page.reload()
        expect(page.locator("#source")).to_have_value(MARKUP)
        expect(page.locator("#answer")).to_have_text(answer, use_inner_text=True)
        for view in ["options", "stacks", "lattice", "k-best"]:
            page.click(f"#open-{view}")
        expect(page.locator("img, b:text-is('bold'):not(.text)")).to_have_count(0)


def check_tune(lab: Lab) -> None:
    with lab.page("tune") as page:
        page.click("#noisy-channel")
        settle(page)
        untuned = page.inner_text("#your-score b")
        page.select_option("#learner", "mert")
        for told in [f"the dev set scores {untuned}", "Merged", "Optimised", "The pool had promised"]:
            page.press("#step", "Enter")
            expect(page.locator("#loop-now")).to_contain_text(told)
            settle(page)

        page.select_option("#direction", "Distortion0")
        expect(page.locator("#line-plots")).to_contain_text("distance along shorter jumps")
        page.click("#take-step")
        expect(page.locator("#line-now")).to_contain_text("beats your weights")
        expect(page.locator("#your-score b")).not_to_have_text(untuned)

        page.reload()
        expect(page.locator("#step")).to_have_text("Next step: merge")
        page.click("#run")
        expect(page.locator("#step")).to_have_text("Finished")
        page.click("text=Put its best weights on the sliders")
        expect(page.locator("#your-score")).to_contain_text("level with mert")
        assert "LM0" in downloaded(page, "Download weights")
        assert "optimizer: mert" in downloaded(page, "Download experiment")

    with lab.page("tune", 360) as page:
        page.select_option("#metric", "chrf")
        expect(page.locator("#your-score")).to_contain_text("chrF")
        page.select_option("#rival", "pro")
        page.click("#run")
        expect(page.locator("#iterations tbody tr").nth(1)).to_be_attached()
        page.get_by_role("button", name="Pause").click()
        settle(page)
        expect(page.locator("#scores")).to_contain_text("pro, promised")
        page.click("#start-again")
        expect(page.locator("#progress")).to_be_hidden()


def check_translate(lab: Lab) -> None:
    with lab.page("translate", 360) as page:
        text = f"Xylander isst einen Apfel.\n\n{MARKUP}"
        page.fill("#text", text)
        page.click("#draft")
        expect(page.locator(".editor")).to_have_count(2)
        line = page.locator(".editor").first
        expect(line.locator(".word.copied")).to_have_text("Xylander")
        line.get_by_role("button", name="apple").press("Enter")
        expect(line.locator("ins")).to_contain_text("Apfel")

        corrected = "Xylander devours an apple."
        line.locator("textarea").fill(corrected)
        line.locator("textarea").press("Enter")
        expect(line.locator(".confirm")).to_have_text("Confirmed")
        page.locator(".editor textarea").last.fill(MARKUP)
        page.reload()
        expect(page.locator("#text")).to_have_value(text)
        expect(page.locator(".editor textarea").last).to_have_value(MARKUP)
        assert downloaded(page, "Download confirmed lines") == f"Xylander isst einen Apfel.\t{corrected}\n"
        assert downloaded(page, "Download the translation") == f"{corrected}\n\n{MARKUP}\n"
        expect(page.locator("img, #drafts b")).to_have_count(0)


CHECKS = [check_decode, check_errors_and_reloads, check_tune, check_translate]


def main() -> None:
    chromium = shutil.which("chromium")
    if len(sys.argv) != 2 or not chromium:
        sys.exit(__doc__)
    expect.set_options(timeout=60_000)
    with subprocess.Popen([sys.argv[1], "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            with sync_playwright() as playwright:
                lab = Lab(address, playwright.chromium.launch(executable_path=chromium))
                for check in CHECKS:
                    check(lab)
                    print(f"{check.__name__}: ok")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
