#!/usr/bin/env python3
"""Drive report.html in headless Chromium.

Usage: browser.py BEAMTUNE, the path of the binary. Needs the `playwright` package, and `chromium` on the PATH.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import Browser, Locator, Page, sync_playwright

REPOSITORY = Path(__file__).resolve().parents[2]
AWKWARD = ["</script><b>bold</b>", "{{x}}", "<img/src=x>", "<!--", "שלום", "مرحبا"]


class Workshop:
    """A scratch folder, the binary and a browser."""

    def __init__(self, binary: Path, folder: Path, browser: Browser) -> None:
        self.binary, self.folder, self.browser = binary, folder, browser

    def beamtune(self, arguments: str, text: str = "") -> str:
        command = [str(self.binary), *arguments.split()]
        done = subprocess.run(command, cwd=self.folder, input=text, text=True, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def page(self, run: str, width: int = 1280) -> Iterator[Page]:
        """The page of a run, which must log nothing, fetch nothing and fit the window."""
        url, faults = (self.folder / run / "report.html").as_uri(), list[str]()
        page = self.browser.new_page(viewport={"width": width, "height": 720}, has_touch=width < 600)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: None if request.url.startswith(("file:", "blob:")) else faults.append(request.url))
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{run} overflows"
        assert not faults, f"{run}: {faults}"
        page.close()

    def write_weights(self, labels: list[str], values: list[float]) -> None:
        (self.folder / "moved.yaml").write_text(json.dumps(dict(zip(labels, values, strict=True))))


def visit_everything(page: Page) -> None:
    """Draws every view for every iteration, and for every sentence."""
    last = int(page.get_attribute("#iteration", "max") or 0)
    for position in range(last, 0, -1):
        if last > 1:
            page.fill("#iteration", str(position))
        assert not any(word in page.inner_text("body") for word in ["NaN", "undefined", "null"])
    for index in range(page.locator("#sentence option").count()):
        page.select_option("#sentence", index=index)


def is_in_view(element: Locator, sideways_only: bool = False) -> bool:
    """Whether an element lies inside the window, with nothing over its middle."""
    return bool(
        element.evaluate(
            """(element, sidewaysOnly) => {
                const box = element.getBoundingClientRect();
                const over = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
                const isUncovered = box.top >= 0 && box.bottom <= innerHeight + 1 && element.contains(over);
                return box.left >= 0 && box.right <= innerWidth && (sidewaysOnly || isUncovered);
            }""",
            sideways_only,
        )
    )


def centre(element: Locator) -> tuple[float, float]:
    box = element.bounding_box()
    assert box
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page: Page, start: tuple[float, float], across: int, down: int) -> None:
    """Moves a finger over the screen."""
    session = page.context.new_cdp_session(page)
    for step in range(11):
        point = {"x": start[0] + across * step / 10, "y": start[1] + down * step / 10}
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def check_one_story(shop: Workshop) -> None:
    """The views agree with each other and with the summary, and the address brings every choice back."""
    summary = json.loads((shop.folder / "demo-run/summary.json").read_text())
    with shop.page("demo-run") as page:
        assert "Test, untuned" in page.inner_text("#figures")
        page.fill("#iteration", str(summary["best_after"] + 1))
        kept = re.findall(r"The weights of (.*) scored best", page.inner_text("#story"))[0]
        assert page.inner_text("#loop-now").lower().startswith(kept) and "were kept" in page.inner_text("#loop-now")

        page.fill("#iteration", "2")
        start, end = re.findall(r"which score (\S+) .* ends at (\d+\.\d+)", page.inner_text("#mert-now"))[0]
        decoded = f"{summary['iterations'][1]['decoded_score']:.2f}"
        assert start == decoded or f"Decoding gave {decoded}" in page.inner_text("#mert-now")
        assert f"{summary['iterations'][1]['pool_score']:.2f}" in page.inner_text("#mert-now")
        assert f"before the move, {start}" in page.inner_text("#mert-plots")
        page.press("#mert-move", "End")
        assert f"after it, {end}" in page.inner_text("#mert-plots")

        page.select_option("#sentence", index=3)
        page.select_option("#space-x", "Distortion0")
        page.press("#space-plot .handle", "ArrowUp")
        page.click("#theme")
        page.click("#contents a[href='#search']")
        page.wait_for_url(re.compile("iteration=2"))
        state = """() => [
            document.body.innerText,
            getComputedStyle(document.documentElement).backgroundColor,
            ...[...document.querySelectorAll("input, select")].map((control) => control.value),
        ]"""
        chosen = page.evaluate(state)
        page.reload()
        assert page.evaluate(state) == chosen
        page.goto((shop.folder / "demo-run/summary.json").as_uri())
        page.go_back()
        assert page.evaluate(state) == chosen


def check_saving(shop: Workshop) -> None:
    """Each drawing saves as a file that needs no style sheet, and prints whole and in light colours."""
    with shop.page("demo-run") as page:
        assert page.locator(".drawing").count() == page.locator(".sheet .drawing").count() > 0
        for save in page.locator(".save:visible").all():
            # Chromium drops downloads that follow each other too quickly.
            page.wait_for_timeout(150)
            with page.expect_download() as download:
                save.click()
            text = Path(download.value.path()).read_text()
            assert len(list(ElementTree.fromstring(text).iter())) > 5
            assert not any(word in text for word in ["class=", "var(", "oklab", "currentcolor"])
        page.click("#theme")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 700, "height": 1000})
        assert page.evaluate("getComputedStyle(document.documentElement).color") == "rgb(29, 35, 41)"
        assert is_in_view(page.locator("#search .drawing"), sideways_only=True)


def check_pointing(shop: Workshop) -> None:
    """What the reader chooses by key, mouse or finger is what opens, and it opens in view."""
    for width in [1280, 360]:
        with shop.page("demo-run", width) as page:
            page.locator(".hypothesis.chosen").focus()
            for arrow in ["ArrowUp"] * 12 + ["ArrowDown"] * 12:
                page.keyboard.press(arrow)
                assert is_in_view(page.locator(".hypothesis.chosen")) and is_in_view(page.locator("#search .pinned"))
            page.locator(".comparison:has(del)").last.locator(".text").first.click()
            derivations = page.locator(".comparison.chosen .drawing")
            assert derivations.count() == 2 and derivations.locator(".changed").count() > 0
            assert 0 < centre(derivations.first)[1] < 720

    with shop.page("demo-run", width=360) as page:
        slider = page.get_by_label("language model, LM0")
        slider.evaluate("(slider) => slider.scrollIntoView({ block: 'center' })")
        weights = page.inner_text("#space-weights")
        x, y = centre(slider)
        swipe(page, (x - 20, y), across=30, down=0)
        assert page.inner_text("#space-weights") != weights
        weights = page.inner_text("#space-weights")
        value = slider.input_value()
        swipe(page, (x - 30, y), across=3, down=-150)
        assert centre(slider)[1] < y, "the swipe did not scroll"
        assert page.inner_text("#space-weights") == weights and slider.input_value() == value

    shop.beamtune("run experiment.yaml --out pro --set tuning.optimizer=pro --set tuning.max_iterations=1")
    with shop.page("pro") as page:
        page.locator("#pro-plot").scroll_into_view_if_needed()
        marks = page.locator("#pro-plot .better")
        for index in range(0, marks.count(), 7):
            page.mouse.click(*centre(marks.nth(index)))
            opened = marks.nth(int(page.input_value("#pro-pair")))
            assert opened.get_attribute("d") == marks.nth(index).get_attribute("d")


def check_marks_and_scripts(shop: Workshop) -> None:
    """Doubtful words are named, a side's script sets its direction, and wide letters stay inside their boxes."""
    with shop.page("demo-run") as page:
        page.evaluate(
            """() => {
                const phrases = [
                    { span: [0, 1], words: "Anna", origin: "copied" },
                    { span: [1, 2], words: "רואה", origin: "guessed" },
                    { span: [2, 4], words: "כלב", omitted: [2] },
                ];
                const directions = { source: "ltr", target: directionOf(["Anna רואה כלב", "שלום עולם"]) };
                const tokens = ["Anna", "sah", "einen", "Hund"];
                const derivations = [{ name: "After", phrases }];
                const hypothesis = { parent: null, span: [0, 1], words: "日本語".repeat(9), score: 0, outlook: 0 };
                const stacks = [{ kept: 1, recombined: 0, pruned: 0, shown: [{ ...hypothesis, fate: "best", rank: 1 }] }];
                fill("comparisons", alignmentDrawing({ title: "Phrases", tokens, derivations, directions }));
                fill("search-body", stacksDrawing({ stacks, tokens, directions, width: 800 }));
            }"""
        )
        for word in ["copied", "guessed", "omitted"]:
            assert word in page.inner_text("#comparisons .legend")
            assert word in (page.text_content("#comparisons .drawing") or "")
        assert page.text_content("#comparisons .drawing .omitted") == "einen"
        lefts = [centre(phrase)[0] for phrase in page.locator("#comparisons text[direction=rtl]").all()]
        assert len(lefts) == 3 and lefts == sorted(lefts, reverse=True)
        phrase, box = (page.locator(f".hypothesis .{part}").bounding_box() for part in ["phrase", "box"])
        assert phrase and box and phrase["width"] < box["width"]


def check_ranking(shop: Workshop) -> None:
    """After each move of the vector, the page's winner is that of `rerank` on the same pool."""
    summary = json.loads((shop.folder / "demo-run/summary.json").read_text())
    source = (shop.folder / "demo/dev.de").read_text().splitlines()[7]
    for number, iteration in enumerate(summary["iterations"][:2]):
        shop.write_weights(summary["labels"], iteration["weights"])
        shop.beamtune(
            f"decode --model demo-run --weights moved.yaml --beam 20 --k-best 100 --k-best-out {number}.kbest", source
        )
    (shop.folder / "pool").write_text("".join((shop.folder / f"{n}.kbest").read_text() for n in range(2)))

    def winner(page: Page) -> str:
        sliders = page.locator("#space-weights output").all()
        shop.write_weights(summary["labels"], [float(slider.get_attribute("data-weight") or "") for slider in sliders])
        shown = page.inner_text("#space-winner .text")
        assert shown == page.locator("#ranking .text").first.inner_text()
        ranked = shop.beamtune("rerank --k-best pool --weights moved.yaml").strip()
        assert shown == ranked, f"the page shows `{shown}`, and the library ranks `{ranked}` first"
        return shown

    with shop.page("demo-run") as page:
        views = ["#loop-now", "#ranking", "#mert-now", "#search-now"]
        before = [page.inner_text(view) for view in views]
        page.press("#iteration", "ArrowRight")
        assert all(page.inner_text(view) != old for view, old in zip(views, before, strict=True))
        assert f"{summary['iterations'][1]['decoded_score']:.2f}" in page.inner_text("#loop-now")

        winners = [winner(page)]
        for across, down in [(0.2, 0.2), (0.3, 0.8), (0.8, 0.8), (0.9, 0.4)]:
            page.locator("#space-plot .drawing").hover()
            box = page.locator("#space-plot .drawing").bounding_box()
            assert box
            page.mouse.down()
            page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
            page.mouse.up()
            winners.append(winner(page))
            assert is_in_view(page.locator("#space-winner"))
        assert len(set(winners)) > 1, "dragging never changed the winner"

        weights = page.inner_text("#space-weights")
        page.press("#space-plot .handle", "ArrowLeft")
        assert page.inner_text("#space-weights") != weights
        page.get_by_label("fewer words, WordPenalty0").press("Home")
        winner(page)
        page.click("#space-reset")
        assert winner(page) == winners[0]

        page.locator(".hypothesis.chosen").press("ArrowRight")
        assert "Recombined" in page.inner_text("#search .pinned")
        visit_everything(page)
    with shop.page("demo-run", width=360) as page:
        visit_everything(page)


def check_awkward_text_and_runs(shop: Workshop) -> None:
    """Markup and right-to-left words stay text, and runs at the edges of the settings still get a page."""
    shutil.copytree(REPOSITORY / "corpora/tiny", shop.folder, dirs_exist_ok=True)
    for name, lines in [("dev.de", "Hund sieht {}"), ("dev.en", "a dog sees {}")]:
        with (shop.folder / name).open("a") as file:
            file.write("".join(lines.format(word) + "\n" for word in AWKWARD) + "\n")
    config = {
        "model": {"path": "model.yaml"},
        "dev": {"source": "dev.de", "references": ["dev.en"]},
        "tuning": {"start": "noisy-channel"},
    }
    (shop.folder / "tiny.yaml").write_text(json.dumps(config))
    settings = [
        "seed=1",
        "tuning.optimizer=pro",
        "tuning.optimizer=mira",
        "tuning.metric=ter",
        "tuning.max_iterations=0",
        "tuning.k_best=1",
        "report.sentences=[10]",
    ]
    for number, setting in enumerate(settings):
        shop.beamtune(f"run tiny.yaml --out tiny-{number} --set {setting}")
        with shop.page(f"tiny-{number}", width=360) as page:
            visit_everything(page)
            assert all(word in page.inner_text("#comparisons") for word in AWKWARD)
            assert page.locator("#comparisons b, img").count() == 0
            assert page.is_visible("#pro") == setting.endswith("pro")
            assert ("tuned by" in page.inner_text("#story")) != setting.endswith("max_iterations=0")

    shop.beamtune("run tiny.yaml --out bare --set report.sample=0")
    with shop.page("bare") as page:
        visit_everything(page)

    variants = {name: {"seed": seed} for seed, name in enumerate(AWKWARD)}
    (shop.folder / "study.yaml").write_text(json.dumps({**config, "variants": variants, "repeats": 2}))
    shop.beamtune("run study.yaml --out study")
    with shop.page("study", width=360) as page:
        assert all(name in page.inner_text("#results") for name in AWKWARD)
        links = [link.get_attribute("href") or "" for link in page.locator("#runs a").all()]
        assert len(links) == 2 * len(AWKWARD) and all((shop.folder / "study" / link).exists() for link in links)
        assert all(is_in_view(cell, sideways_only=True) for cell in page.locator("#results td").all())
        page.locator("#runs a").first.click()
        assert AWKWARD[0] in page.inner_text("#variant")
        page.click("text=Back to the study")
        assert page.url == (shop.folder / "study/report.html").as_uri()


def main() -> None:
    chromium = shutil.which("chromium")
    if len(sys.argv) != 2 or not chromium:
        sys.exit(__doc__)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        checks = [check_ranking, check_one_story, check_saving, check_pointing, check_marks_and_scripts]
        with tempfile.TemporaryDirectory() as folder:
            shop = Workshop(Path(sys.argv[1]).resolve(), Path(folder), browser)
            shop.beamtune("init --demo")
            settings = "--follow 8 --set search.beam=20 --set tuning.max_iterations=3"
            shop.beamtune(f"run experiment.yaml --out demo-run {settings}")
            for check in [*checks, check_awkward_text_and_runs]:
                check(shop)
                print(f"{check.__name__}: ok")


if __name__ == "__main__":
    main()
