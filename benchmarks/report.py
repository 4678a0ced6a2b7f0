"""How long report.html takes to open with en-ewt behind it, beside an empty page.

    REHANG_DATA=FOLDER python benchmarks/report.py [--quick] [RUN...]

Runs the default ablation with the `counts` parser and one seed, unless folders of runs or audits
are named; their reports are written anew. --quick takes the synthetic sample. Needs `chromium`.
"""

import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import data, options, print_table
from playwright.sync_api import Browser, sync_playwright

import rehang

REPEATS = 5
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
# A timer set in a frame's callback fires once that frame has been painted.
PAINTED = """() => new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"""


def seconds_to_open(browser: Browser, file: Path) -> float:
    """Wall time from the start of loading to the first frame after all scripts have run."""
    times: list[float] = []
    for _ in range(REPEATS):
        page = browser.new_page()
        page.goto(file.resolve().as_uri())
        times.append(page.evaluate(PAINTED))
        page.close()
    return median(times)


def measure(browser: Browser, folder: Path, empty: Path) -> list[object]:
    start = time.process_time()
    report = rehang.write_report(folder, force=True)
    writing = time.process_time() - start
    ours, blank = (seconds_to_open(browser, file) for file in (report, empty))
    return [folder.name, report.stat().st_size / 1e6, writing, ours, blank, ours / blank]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("runs", nargs="*", type=Path)
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("This benchmark needs chromium on the PATH.")
    with TemporaryDirectory() as scratch:
        empty, folders = Path(scratch, "empty.html"), arguments.runs
        empty.write_text("<!doctype html><title>Empty</title>")
        if not folders:
            name = "sample" if arguments.quick else "en-ewt"
            treebank = rehang.sample() if arguments.quick else data(name)
            run = rehang.ablate(treebank, Path(scratch, name), parsers=["counts"], seeds=1, jobs=1)
            folders = [run.folder]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
            head = ["Run", "Page, MB", "Writing, CPU s", "Opening, s", "Empty page, s", "Ratio"]
            print_table(head, (measure(browser, folder, empty) for folder in folders))


if __name__ == "__main__":
    main()
