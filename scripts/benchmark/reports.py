"""trace-report on 100 million calls: of a few ranks, and of very many."""

import shutil
import zipfile

from .harness import CALLS, Bench, Command

WIDE_RANKS = 100_000
EXCEL_ROWS = 1_048_576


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
        [shown] = bench.best([
            "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile",
            "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
            "--screenshot=a.png", (bench.folder / "a.html").as_uri()])
        bench.show("Chromium starts, loads it and draws it, s", shown.seconds, at_most=2)
        with zipfile.ZipFile(bench.folder / "a.xlsx") as book:
            rows = max(book.read(name).count(b"<row ") for name in book.namelist())
        bench.show("the longest sheet, thousand rows", rows / 1000, at_most=EXCEL_ROWS // 1000)
        shutil.rmtree(bench.folder / "reported")
