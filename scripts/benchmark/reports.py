"""trace-report on 100 million calls: of a few ranks, and of very many."""

import shutil
import zipfile

from .harness import CALLS, Bench, Command

WIDE_RANKS = 100_000
EXCEL_ROWS = 1_048_576
STOPWATCH = """<script>onload = () => {
    document.body.offsetHeight; document.title = `after ${performance.now()} ms`; }</script>"""


def load_seconds(bench: Bench, name: str) -> float:
    """By the page's own clock, which leaves out the browser's start."""
    timed = bench.folder / "timed.html"
    timed.write_text((bench.folder / name).read_text() + STOPWATCH)
    command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile",
               "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
               "--dump-dom", timed.as_uri()]
    return min(float(bench.run(command).output.split("<title>after ")[1].split()[0])
               for _ in range(bench.repeats)) / 1000


def reports_part(bench: Bench) -> None:
    report: Command = [bench.build / "tools/trace-report", "reported"]
    for ranks in (16, WIDE_RANKS):
        print(f"halo: reports on 100 million synthetic calls on {ranks} ranks")
        bench.synthesize("reported", "halo", ranks, 10 * CALLS)
        # The first question merges, and finds the waits.
        bench.summary("reported")
        bench.show("the first page, which runs the other analyses, s",
                   bench.run([*report, "-o", "a.html"]).seconds)
        endings = ("html", "xlsx", "txt")
        runs = bench.best(*([*report, "-o", f"a.{ending}"] for ending in endings))
        for ending, best in zip(endings, runs):
            bench.show(f"a later .{ending}, s", best.seconds, at_most=2)
        bench.show("the most of those, MiB", max(best.peak_mib for best in runs))
        bench.show("the page, MB", bench.size_bytes("a.html") / 1e6, at_most=10)
        bench.show("Chromium loads it and lays it out, s", load_seconds(bench, "a.html"), at_most=2)
        with zipfile.ZipFile(bench.folder / "a.xlsx") as book:
            rows = max(book.read(name).count(b"<row ") for name in book.namelist())
        bench.show("the longest sheet, thousand rows", rows / 1000, at_most=EXCEL_ROWS // 1000)
        shutil.rmtree(bench.folder / "reported")
