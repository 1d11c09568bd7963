#!/usr/bin/env python3
"""Drive report.html in headless Chromium.

Usage: browser.py BEAMTUNE, the path of the binary. Needs the `playwright` package, and `chromium` on the PATH.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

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
        page = self.browser.new_page(viewport={"width": width, "height": 900})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: None if request.url == url else faults.append(request.url))
        page.goto(url)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{run} overflows"
        assert not faults, f"{run}: {faults}"
        page.close()

    def write_weights(self, labels: list[str], values: list[float]) -> None:
        (self.folder / "weights.yaml").write_text(json.dumps(dict(zip(labels, values, strict=True))))


def visit_everything(page: Page) -> None:
    """Draws every view for every iteration, and for every sentence."""
    last = int(page.get_attribute("#iteration", "max") or 0)
    for position in range(last, -1, -1):
        page.fill("#iteration", str(position))
        assert not any(word in page.inner_text("body") for word in ["NaN", "undefined", "null"])
    for index in range(page.locator("#sentence option").count()):
        page.select_option("#sentence", index=index)


def check_ranking(shop: Workshop) -> None:
    """After each move of the vector, the page's winner is that of `rerank` on the same pool."""
    shop.beamtune("init --demo")
    shop.beamtune("run experiment.yaml --out demo-run --follow 8 --set search.beam=20 --set tuning.max_iterations=3")
    summary = json.loads((shop.folder / "demo-run/summary.json").read_text())
    source = (shop.folder / "demo/dev.de").read_text().splitlines()[7]
    for number, iteration in enumerate(summary["iterations"][:2]):
        shop.write_weights(summary["labels"], iteration["weights"])
        shop.beamtune(
            f"decode --model demo-run --weights weights.yaml --beam 20 --k-best 100 --k-best-out {number}.kbest", source
        )
    (shop.folder / "pool").write_text("".join((shop.folder / f"{n}.kbest").read_text() for n in range(2)))

    def winner(page: Page) -> str:
        sliders = page.locator("#space-weights output").all()
        shop.write_weights(summary["labels"], [float(it.get_attribute("data-weight") or "") for it in sliders])
        shown = page.locator("#ranking .text").first.inner_text()
        ranked = shop.beamtune("rerank --k-best pool --weights weights.yaml").strip()
        assert shown == ranked, f"the page shows `{shown}`, and the library ranks `{ranked}` first"
        return shown

    with shop.page("demo-run") as page:
        views = ["#loop-now", "#ranking", "#mert-now", "#search-now", "#alignment-caption"]
        before = [page.inner_text(view) for view in views]
        page.press("#iteration", "ArrowRight")
        assert all(page.inner_text(view) != old for view, old in zip(views, before, strict=True))
        assert f"{summary['iterations'][1]['decoded_score']:.2f}" in page.inner_text("#loop-now")

        winners = [winner(page)]
        for across, down in [(0.2, 0.2), (0.3, 0.8), (0.8, 0.8), (0.9, 0.4)]:
            page.hover("#space-handle")
            box = page.locator("#space-plot").bounding_box()
            assert box
            page.mouse.down()
            page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
            page.mouse.up()
            winners.append(winner(page))
        assert len(set(winners)) > 1, "dragging never changed the winner"

        weights = page.inner_text("#space-weights")
        page.press("#space-handle", "ArrowLeft")
        assert page.inner_text("#space-weights") != weights
        page.get_by_label("WordPenalty0", exact=True).press("Home")
        winner(page)
        page.click("#space-reset")
        assert winner(page) == winners[0]

        page.locator(".hypothesis.chosen").press("ArrowRight")
        assert "Recombined" in page.inner_text("#search-detail")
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

    shop.beamtune("run tiny.yaml --out bare --set report.sample=0")
    with shop.page("bare") as page:
        visit_everything(page)

    variants = {name: {"seed": seed} for seed, name in enumerate(AWKWARD)}
    (shop.folder / "study.yaml").write_text(json.dumps({**config, "variants": variants, "repeats": 2}))
    shop.beamtune("run study.yaml --out study")
    with shop.page("study", width=360) as page:
        assert all(name in page.inner_text("#results") for name in AWKWARD)
        links = [link.get_attribute("href") or "" for link in page.locator("#runs a").all()]
        assert len(links) == 2 * len(AWKWARD) and all((shop.folder / "study" / it).exists() for it in links)


def main() -> None:
    chromium = shutil.which("chromium")
    if len(sys.argv) != 2 or not chromium:
        sys.exit(__doc__)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for check in [check_ranking, check_awkward_text_and_runs]:
            with tempfile.TemporaryDirectory() as folder:
                check(Workshop(Path(sys.argv[1]).resolve(), Path(folder), browser))
            print(f"{check.__name__}: ok")


if __name__ == "__main__":
    main()
