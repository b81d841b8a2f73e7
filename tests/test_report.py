"""trace-report: its three formats, its description files, and several runs."""

import base64
import csv
import html
import platform
import random
import re
import shutil
import zipfile
from xml.etree import ElementTree

import pytest
from browser import Browser
from conftest import BUILD, PROGRAMS, ROOT, Tools, run
from test_efficiency import working
from test_profiles import write_prv

pytestmark = pytest.mark.chancy
REPORT = BUILD / "tools/trace-report"
SOURCE = PROGRAMS / "odd_names.c"
ODD_FUNCTION, ODD_HOST = '"><script>alert(3)</script>', "=1+1<script>"
SHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


def report(*arguments, status=0, **options):
    return run(REPORT, *arguments, status=status, **options)


def words(text):
    return " ".join(text.split())


def needs(program):
    if not shutil.which(program) or Tools().is_sanitised():
        pytest.skip(f"needs {program}, and is for the usual build")


def page_rows(path, title):
    """The cells of the table under that title, with the exact value of each number."""
    section = path.read_text().split(f"<h3>{title}</h3>")[1].split("</section>")[0]
    return [[float(cell.split('"')[1]) if "data-v" in cell else html.unescape(text)
             for cell, text in re.findall(r"<td(.*?)>(.*?)</td>", row)]
            for row in section.split("<tr>")[2:]]


def sheets(path):
    """From each sheet's name to its cells. A formula would be an error."""
    with zipfile.ZipFile(path) as book:
        def part(name):
            return ElementTree.fromstring(book.read(f"xl/{name}.xml"))

        texts = ["".join(item.itertext()) for item in part("sharedStrings")]
        found = {}
        for number, sheet in enumerate(part("workbook").iter(f"{SHEET}sheet"), 1):
            cells = part(f"worksheets/sheet{number}")
            assert not list(cells.iter(f"{SHEET}f"))
            found[sheet.get("name")] = {
                cell.get("r"): texts[int(cell[0].text)] if cell.get("t") else float(cell[0].text)
                for cell in cells.iter(f"{SHEET}c") if len(cell)}
        return found


@pytest.fixture(scope="module")
def with_workbooks(tmp_path_factory):
    absent = tmp_path_factory.mktemp("probe") / "absent"
    if "libxlsxwriter" in report(absent, "-o", f"{absent}.xlsx", status=2).stderr:
        pytest.skip("libxlsxwriter was missing from the build")


@pytest.fixture(scope="module")
def odd(tools, record, tmp_path_factory):
    """A recording, and its page and text."""
    folder = tmp_path_factory.mktemp("report")
    shutil.copy(SOURCE, folder)
    run("mpicc", "-g", "-O1", f"-I{ROOT}", SOURCE.name, "-o", "a <b> & c", cwd=folder)
    record([folder / "a <b> & c", "=cmd()"], 2, folder)
    report("run", "-o", "odd.html", "-o", "odd.TXT", "--note", "<b>run 3 failed</b>", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """1,200 µs of work takes 700 µs on two ranks and 500 on four, with 50 and 150 in a barrier."""
    folder = tmp_path_factory.mktemp("study")
    return [working(folder / f"{ranks}.prv", ranks, 1000 * work, 1000 * end)
            for ranks, work, end in ((1, 1200, 1210), (2, 650, 700), (4, 350, 500))]


@pytest.fixture(scope="module")
def renamed(tools, record, tmp_path_factory):
    """A recording in which a function has an odd name, and a trace in which a host has."""
    folder = tmp_path_factory.mktemp("renamed")
    run("mpicc", f"-I{ROOT}", SOURCE, "-o", folder / "app")
    run("objcopy", "--redefine-sym", f"quotients={ODD_FUNCTION}", folder / "app")
    record([folder / "app"], 2, folder)
    run(tools.export, folder / "run", "-o", folder / "a.prv")
    rows = folder / "a.row"
    rows.write_text(re.sub(r"(LEVEL NODE SIZE 1\n).*", rf"\1{ODD_HOST}", rows.read_text()))
    return folder


def test_the_page_has_the_figures_of_trace_stats(tools, odd):
    expected = tools.table(odd / "run", "call_profile")
    assert [row[:3] for row in page_rows(odd / "odd.html", "MPI calls")] == [
        [row["call"], int(row["count"]), float(row["time_s"])] for row in expected]
    page = (odd / "odd.html").read_text()
    assert re.findall(r"<h2[^>]*>(.*?)<", page) == [
        "Verdict", "Problems", "Overview", "Functions", "Communication",
        *["Loops"] * tools.cqa.exists(), "Machine", "Trust"]
    assert "From 0 to 1: 7.8 KiB" in words(page)
    # The viewer's colour of MPI_Finalize.
    assert '#666c74"></i>MPI_Finalize' in page


def test_the_text_fits_a_log(tools, odd):
    text = (odd / "odd.TXT").read_text()
    assert max(map(len, text.splitlines())) <= 100
    efficiency = float(tools.summary(odd / "run")["parallel_efficiency"])
    assert f"Parallel efficiency {efficiency:.1%}" in words(text)
    assert "Warning: <b>run 3 failed</b>" in text and "=cmd()" in text
    screen = report(odd / "run", "--layout", "SCREEN").stdout
    assert len(screen.splitlines()) <= 45 and "Warning" not in screen
    assert re.search(r"Function .*\nquotients ", screen)
    narrowed = report(odd / "run", "--layout", "screen", "--ranks", "1", "--to", "100ms").stdout
    assert "only 1 of its 2 ranks, only from 0 to 100 ms" in words(narrowed)


def test_a_loop_has_its_source_also_after_a_move(tools, odd, tmp_path):
    if not tools.cqa.exists():
        pytest.skip("loops were not built")
    (tmp_path / "loops").write_text("section = loop_details\n")

    def details(*options):
        return words(report(odd / "run", "--layout", "loops", *options, cwd=tmp_path).stdout)

    assert "total += values[at]" in details() and "divsd" in details()
    moved = tmp_path / "moved" / SOURCE.name
    moved.parent.mkdir()
    (odd / SOURCE.name).rename(moved)
    assert "No source" in details() and "divsd" in details()
    assert "total += values[at]" in details("--source-root", moved.parent)
    moved.write_text("\n" + SOURCE.read_text())
    assert "has changed" in details("--source-root", moved.parent)
    shutil.copy(SOURCE, odd)


def test_counted_loops_get_their_rates_and_a_roofline(tools, record, odd, tmp_path):
    if not tools.cqa.exists() or platform.machine() != "x86_64":
        pytest.skip("only x86-64 is counted")
    profile = shutil.copytree(next((odd / "run").iterdir()), tmp_path / "profile")
    experiment, plan = BUILD / "tests/experiment", tmp_path / "plan"
    run(experiment, "plan", profile, plan)
    record([odd / "a <b> & c"], 2, tmp_path, "-x", f"TRACE_TRIPS={plan}")
    counted, = (tmp_path / "run").iterdir()
    run(experiment, "attach", profile, plan, counted)
    run(experiment, "peaks", profile)
    report(profile, "-o", tmp_path / "a.html")
    trips = page_rows(tmp_path / "a.html", "Trip counts")[0]
    assert trips[0] == "quotients" and trips[5:8] == [1000] * 3
    chart = (tmp_path / "a.html").read_text().split("<h3>Roofline</h3>")[1].split("</section>")[0]
    assert "1. quotients" in chart and re.search(r"memory: [\d.]+ GB/s", chart)
    assert "was disturbed" in words(report(counted, "--layout", "screen").stdout)


def test_one_process_without_calls_has_no_efficiencies(tmp_path):
    text = report(write_prv(tmp_path / "a.prv", 1000, [1], ["1:0:1:1:1:0:1000:1"])).stdout
    assert "A serial run" in text and "It took 1.00 µs on one process." in words(text)
    assert "efficiency" not in text and "Communication" not in text


def test_a_killed_run_says_so(tmp_path):
    run("tar", "-xf", ROOT / "tests/recordings/version-1-killed.tar.xz", "-C", tmp_path)
    killed = next(tmp_path.rglob("*.tape")).parent
    screen = report(killed, "--layout", "screen").stdout
    assert "The run did not finish" in screen and re.search(r"Warning: .* unfinished rank", screen)
    assert "cannot be compared" in report(killed, "--compare", killed).stdout


def test_pages_in_chromium(odd, renamed, study, tmp_path):
    needs("chromium")
    report(renamed / "run", "-o", tmp_path / "function.html")
    report(renamed / "a.prv", "-o", tmp_path / "host.html")
    report(*study, "-o", tmp_path / "study.html")
    with Browser(tmp_path / "profile") as browser:
        for page, texts in (
                (tmp_path / "study.html", ["What stops scaling"]),
                (tmp_path / "host.html", [ODD_HOST]), (tmp_path / "function.html", [ODD_FUNCTION]),
                (odd / "odd.html", ["a <b> & c", "<script>alert(2)</script>", "<b>run 3 failed"])):
            browser.open(page)
            shown = browser.value("document.body.innerText")
            assert all(text in shown for text in texts)
            assert browser.value("document.scripts.length") == 1
            assert browser.value("document.images[0].naturalWidth") > 100
            assert browser.value("document.body.scrollWidth <= innerWidth")
            assert browser.requests() == [page.as_uri()] and not browser.complaints()

        def sort_calls(column):
            return browser.value(f"""
                const table = [...document.querySelectorAll("section")].find(
                    part => part.firstChild.textContent === "MPI calls").querySelector("table");
                table.rows[0].cells[{column}].click();
                [...table.tBodies[0].rows].map(row => row.cells[0].textContent)""")

        calls = page_rows(odd / "odd.html", "MPI calls")
        by_time = [row[0] for row in sorted(calls, key=lambda row: row[2])]
        assert sort_calls(0) == sorted(by_time)
        assert sort_calls(2) == by_time[::-1] and sort_calls(2) == by_time
        widths = browser.value("""
            const frame = document.querySelector(".flame [title^=quotients]");
            [0, 1, 2].map(() => [parseFloat(frame.style.width), frame.click()][0])""")
        assert widths[0] == widths[2] < widths[1] == 100
        assert base64.b64decode(browser.ask("Page.printToPDF")["data"]).startswith(b"%PDF")
        assert not browser.complaints()


def test_the_workbook_has_numbers_units_and_charts(tools, with_workbooks, odd, renamed, tmp_path):
    report(odd / "run", "-o", tmp_path / "odd.xlsx")
    book = sheets(tmp_path / "odd.xlsx")
    assert [book["MPI calls"][f"{column}4"] for column in "ABC"] == ["Call", "Count", "Time (s)"]
    for at, row in enumerate(tools.table(odd / "run", "call_profile"), 5):
        assert [book["MPI calls"][f"{column}{at}"] for column in "ABC"] == [
            row["call"], int(row["count"]), pytest.approx(float(row["time_s"]))]
    assert book["Communication matrix"]["C5"] == 8000 and "=cmd()" in book["Regions"].values()
    with zipfile.ZipFile(tmp_path / "odd.xlsx") as parts:
        assert "'MPI calls'!$C$5:" in "".join(
            parts.read(name).decode() for name in parts.namelist() if "charts/chart" in name)
    for trace, text in (("run", ODD_FUNCTION), ("a.prv", ODD_HOST)):
        report(renamed / trace, "-o", tmp_path / "other.xlsx")
        assert any(text in cells.values() for cells in sheets(tmp_path / "other.xlsx").values())


def test_workbooks_in_libreoffice(tools, with_workbooks, odd, study, tmp_path):
    needs("soffice")
    report(odd / "run", "-o", tmp_path / "odd.xlsx")
    report(*study, "-o", tmp_path / "study.xlsx")
    run("soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless",
        "--convert-to", "fods", "odd.xlsx", "study.xlsx", cwd=tmp_path)
    opened = (tmp_path / "odd.fods").read_text()
    assert "table:formula=" not in opened and "<text:p>=cmd()</text:p>" in opened
    assert 'chart:class="chart:bar"' in opened
    time_s = float(tools.table(odd / "run", "call_profile")[0]["time_s"])
    shown = re.search(rf'value="{time_s}"[^>]*>\s*<text:p>(.*?) s<', opened)
    assert float(shown[1]) == pytest.approx(time_s, abs=1e-6)
    assert 'chart:class="chart:scatter"' in (tmp_path / "study.fods").read_text()


def test_a_wide_run_is_summed_up_and_says_so(tools, with_workbooks, tmp_path):
    run(tools.synthesize, tmp_path / "wide", "halo", 2600, 6)
    report("wide", "-o", "first.html", "-o", "a.xlsx", cwd=tmp_path)
    book = sheets(tmp_path / "a.xlsx")
    note = "Of 5,200 rows, these are the 5,000 with the most bytes."
    assert book["Messages"]["A3"].startswith(note)
    assert book["Messages"]["A3"] in book["Report"].values()
    assert "sums up 21 senders" in book["Communication matrix"]["A2"]
    assert sum(value for value in book["Communication matrix"].values()
               if isinstance(value, float)) == 5200 * 8192
    slowest = max(tools.table(tmp_path / "wide", "ranks"), key=lambda row: float(row["mpi_s"]))
    assert page_rows(tmp_path / "first.html", "Ranks")[0][1] == float(slowest["mpi_s"])

    # Its saved tables give the same page, and are not used once damaged, or for some ranks.
    saved = tmp_path / "wide/timeline.rtl.tables"
    for content in (saved.read_bytes(), saved.read_bytes().replace(b"MPI_Isend", b"MPI_Wrong")):
        saved.write_bytes(content)
        report("wide", "-o", "again.html", cwd=tmp_path)
        assert (tmp_path / "again.html").read_text() == (tmp_path / "first.html").read_text()
    assert "on 3 ranks" in words(report("wide", "--ranks", "0-2", cwd=tmp_path).stdout)


def test_a_workbook_keeps_text_that_looks_like_an_escape(with_workbooks, study, tmp_path):
    report(study[0], "--note", "f_x0041_ \uffff", "-o", tmp_path / "a.xlsx")
    assert "f_x005F_x0041_ \ufffd" in sheets(tmp_path / "a.xlsx")["Report"].values()


def test_a_study_may_span_a_thousandfold(tmp_path):
    runs = [working(tmp_path / f"{ranks}.prv", ranks, 1024_000 // ranks, 1024_000 // ranks + 10)
            for ranks in (1, 1024)]
    assert "on 1,024 times the threads" in words(report(*runs, "--layout", "screen").stdout)


def test_what_stops_scaling(tools, study):
    done = run(tools.stats, *reversed(study), "-t", "scaling_losses", "-f", "csv")
    assert [(int(row["ranks"]), row["name"], round(1e9 * float(row["ideal_s"])),
             round(1e9 * float(row["lost_s"]))) for row in csv.DictReader(done.stdout.splitlines())
            ] == [(4, "MPI_Barrier", 2500, 147500), (4, "[computing]", 300000, 50000),
                  (2, "[computing]", 600000, 50000), (2, "MPI_Barrier", 5000, 45000)]
    text = words(report(*study).stdout)
    assert "It scales fairly: a speed-up of 2.42 on 4 times the threads" in text
    assert "The most is lost in MPI_Barrier: 29.5% of the largest run" in text
    assert "1 x 1 2 x 1 4 x 1" in text and "Global efficiency 99.2% 85.7% 60.0%" in text
    assert text.index("What stops scaling") < text.index("It took 500 µs on 4 ranks")


@pytest.mark.parametrize("scaling", ["strong", "weak"])
def test_losses_add_up_to_the_time_beyond_the_ideal(tools, tmp_path, scaling):
    chance = random.Random(scaling)
    ends = {ranks: chance.randint(5000, 9000) for ranks in (2, 3, 5, 8)}
    runs = [working(tmp_path / f"{ranks}.prv", ranks, chance.randint(1000, 4000), end)
            for ranks, end in ends.items()]
    done = run(tools.stats, *runs, "-t", "scaling_losses", "--scaling", scaling, "-f", "csv")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    for ranks in (3, 5, 8):
        lost_ns = 1e9 * sum(float(row["lost_s"]) for row in rows if int(row["ranks"]) == ranks)
        ideal_ns = ends[2] * (1 if scaling == "weak" else 2 / ranks)
        assert lost_ns == pytest.approx(ends[ranks] - ideal_ns, abs=2)


def test_sampled_functions_have_losses_too(tools, odd):
    """Against itself a run loses nothing, and its calls are not counted twice."""
    done = run(tools.stats, odd / "run", odd / "run", "-t", "scaling_losses", "-f", "csv")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    kinds = {row["name"]: row["kind"] for row in rows}
    assert kinds["quotients"] == "function" and kinds["MPI_Sendrecv_replace"] == "call"
    assert "MPI_Init" not in kinds and {float(row["lost_s"]) for row in rows} == {0}


def test_before_and_after(study, tmp_path):
    done = report(study[1], "--compare", study[2], "-o", "-", "-o", tmp_path / "a.html")
    text = words(done.stdout)
    assert "Faster: 1.40 times the speed" in text and "It took 500 µs on 4 ranks" in text
    assert page_rows(tmp_path / "a.html", "MPI calls, before and after") == [
        ["MPI_Barrier", 100e-6, 600e-6, 500e-6, 6, "worse"]]
    assert "Slower: 1.40 times as long" in report(study[2], "--compare", study[1]).stdout
    assert "the same time" in report(study[2], "--compare", study[2]).stdout


def test_no_description_leaves_out_a_run(study, tmp_path):
    (tmp_path / "mine").write_text("section = verdict")
    layout = "--layout", tmp_path / "mine"
    assert report("--check", *layout).stdout == ""
    assert "What stops scaling" in report(*study, *layout).stdout
    assert "Faster: " in report(study[0], "--compare", study[1], *layout).stdout


DESCRIPTION = """# Mine
title = Weekly <check>
heading = Second, as it were
table = ranks
    caption = The slowest
    columns = rank, mpi_s
    sort = mpi_s
    rows = 1
heading = Empty
table = one_sided
heading = First
text = Written = by hand
section = flame_graph
"""


def test_a_description_chooses_and_orders(tools, odd, tmp_path):
    (tmp_path / "my report").write_text(DESCRIPTION)
    text = report(odd / "run", "--layout", tmp_path / "my report").stdout
    slowest = max(tools.table(odd / "run", "ranks"), key=lambda row: float(row["mpi_s"]))["rank"]
    assert re.match(rf"Weekly <check>: .* Second, as it were =+ The slowest \(1 of 2\): Rank MPI "
                    rf"{slowest} \S+ \S+ First =+ Written = by hand The call tree", words(text))
    untidy = DESCRIPTION.replace("sort = mpi_s", "SORT=Mpi_S \t").replace("flame_g", "Flame-G")
    (tmp_path / "my report").write_bytes(untidy.replace("\n", "\r\n").encode("utf-8-sig"))
    assert report(odd / "run", "--layout", tmp_path / "my report").stdout == text
    (tmp_path / "copy").write_text(report("--show-layout").stdout)
    assert report(odd / "run", "--layout", tmp_path / "copy").stdout == report(odd / "run").stdout


def test_a_description_adds_a_view_and_a_script(tools, odd, tmp_path):
    trial = run(tools.stats, "--script", ROOT / "examples/slowest.lua", "--list", status=None)
    if trial.returncode:
        pytest.skip("Lua was not built")
    for name in ("slowest.lua", "long_calls.lua", "long_calls.cfg"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    (tmp_path / "mine").write_text("include = screen\nscript = slowest.lua\ntable = slowest\n"
                                   "script = long_calls.lua\nview = long_calls.cfg\ncaption = Long")
    report(odd / "run", "--layout", tmp_path / "mine", "-o", tmp_path / "a.html")
    expected = tools.table(odd / "run", "slowest", "--script", tmp_path / "slowest.lua")
    assert [row[:3] for row in page_rows(tmp_path / "a.html", "Slowest")] == [
        [row["call"], row["site"], int(row["count"])] for row in expected]
    view = run(tools.stats, odd / "run", "--script", tmp_path / "long_calls.lua", "--cfg",
               tmp_path / "long_calls.cfg", "-f", "csv").stdout.splitlines()
    assert [(row[0], sum(cell for cell in row[1:] if cell))
            for row in page_rows(tmp_path / "a.html", "Long")] == [
        (row[0], sum(float(cell) for cell in row[1:] if cell)) for row in csv.reader(view[1:])]
    assert "Your tables" in report(odd / "run", "--script", tmp_path / "slowest.lua").stdout


@pytest.mark.parametrize("text, complaint", [
    ("section = verdict\n\ntabel = ranks", "mine:3: 'tabel' is not a key"),
    ("section = verdikt", "mine:1: there is no section 'verdikt'"),
    ("table = rank", "mine:1: there is no table 'rank'"),
    ("table = ranks\ncolumns = rank, mpi", "mine:2: the table 'ranks' has no column 'mpi'"),
    ("table = ranks\nsort = time", "mine:2: the table 'ranks' has no column 'time'"),
    ("table = ranks\nrows = 0", "mine:2: '0' is not a number of rows"),
    ("section = verdict\nsort = rank", "mine:2: 'sort' must follow a table"),
    ("rows = 3", "mine:1: 'rows' must follow"),
    ("table =", "mine:1: 'table' has no value"),
    ("view = absent.cfg", "mine:1: absent.cfg"),
    ("include = mine", "mine:1: a report may include 32 others"),
    ("text = more\n" * 1001, "mine:1001: a report may have 1000 parts"),
    ("# nothing", "mine: this names no section"),
], ids=range(13))
def test_a_mistake_is_named_before_any_work(tmp_path, text, complaint):
    (tmp_path / "mine").write_text(text)
    done = report("absent", "--layout", "mine", "-o", "a.html", status=2, cwd=tmp_path)
    assert done.stderr.startswith(f"trace-report: {complaint}")
    assert list(tmp_path.iterdir()) == [tmp_path / "mine"]
    assert report("--check", "--layout", "mine", status=2, cwd=tmp_path).stderr == done.stderr


@pytest.mark.parametrize("arguments, complaint", [
    ("a -o a.pdf", "must end in .html, .xlsx or .txt"),
    ("a -o absent/a.html", "absent/a.html"),
    ("a --layout scren", "full, screen"),
    ("a b --compare c", "takes two runs"),
    ("absent -o kept.html", "absent"),
])
def test_a_wrong_command_changes_nothing(tmp_path, arguments, complaint):
    (tmp_path / "kept.html").write_text("earlier")
    assert complaint in report(*arguments.split(), status=2, cwd=tmp_path).stderr
    assert (tmp_path / "kept.html").read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [tmp_path / "kept.html"]
