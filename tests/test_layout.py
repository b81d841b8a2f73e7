"""Folders depend one way, as the table in docs/architecture.md says."""

import re
from graphlib import TopologicalSorter

import pytest
from conftest import ROOT

ROWS = re.findall(r"^\| `(\w+)/` \|.*\| (.*) \|$",
                  (ROOT / "docs/architecture.md").read_text().partition("\n## ")[0], re.M)
USES = {folder: set(re.findall(r"\w+", uses)) & dict(ROWS).keys() for folder, uses in ROWS}
# A library, and the only places that may include it.
CONFINED = {r"gtk/|adwaita": "viewer/(window|pages)/", r"mpi\.h": r"tracer/|tools/mpi_bridge_",
            r"glib|json-glib": "(?!collector/|tracer/)"}


def reach(folder):
    return {folder}.union(*map(reach, USES[folder]))


def includes(folder, pattern):
    return [(str(path.relative_to(ROOT)), found) for path in (ROOT / folder).rglob("*.[ch]")
            for found in re.findall("#include " + pattern, path.read_text())]


def test_the_table_has_every_folder_and_no_circle():
    built = {path.parent.name for path in ROOT.glob("*/meson.build")}
    assert set(TopologicalSorter(USES).static_order()) == built - {"examples", "packaging", "tests"}


@pytest.mark.parametrize("folder", USES)
def test_a_folder_includes_only_what_it_may(folder):
    ours = includes(folder, r'"([\w.]+)/')
    assert ours and [pair for pair in ours if pair[1] not in reach(folder)] == []
    for library, places in CONFINED.items():
        assert [path for path, _ in includes(folder, f"<({library})")
                if not re.match(places, path)] == []
