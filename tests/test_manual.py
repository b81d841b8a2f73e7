"""The manual's commands run, its links lead somewhere, and its reference is the code's."""

import os
import re
import shutil

import pytest
from conftest import PROGRAMS, ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^    (?:\$ )?((?:trace-[a-z]+|mpirun|mpiexec|srun) (?!\[OPTION).*)", re.M)
# They need a cluster, a running job or minutes, so only their options are checked. Other tests run
# their like.
NOT_RUN = re.compile(r"srun|login\.cluster|--stacks|--attach|--calibrate|--check |--level|"
                     r"--repeats|--experiment|--function solve|--function residual|flamegraph")
STAND_INS = {
    r" #.*": "", r"-np \d+": "-np 2", r"(--from [\d.]+)s (--to [\d.]+)s": r"\1ms \2ms",
    r"^trace-view (?!.*--screenshot)": "trace-view --screenshot a.png ",
    r"^mpiexec (.*)app": r"mpiexec.mpich \1app-mpich",
    r"in\.slab": "in.melt", r"mpi_stats\.cfg": "long_calls.cfg --script long_calls.lua",
}


@pytest.fixture(scope="module")
def prefix(tools, tmp_path_factory):
    if tools.is_sanitised():
        pytest.skip("the manual's lines cannot preload a sanitizer")
    stage = tmp_path_factory.mktemp("install")
    tools.install(stage)
    return next(stage.rglob("bin")).parent


@pytest.fixture(scope="module")
def samples(tools, tmp_path_factory):
    """A folder with all that the manual's commands name."""
    folder = tmp_path_factory.mktemp("samples")
    for name, ranks, calls in (("run", 16, 10000), ("before", 2, 50), ("after", 2, 50),
                               ("1", 1, 50), ("4", 4, 50), ("16", 16, 50)):
        run(tools.synthesize, folder / name, "halo", ranks, calls)
    (folder / "scorep-run").mkdir()
    for source, name in (("1", "1.prv"), ("4", "4.prv"), ("16", "16.prv"), ("4", "app.prv"),
                         ("4", "app.prv.gz"), ("4", "scorep-run/traces.otf2")):
        run(tools.export, folder / source, "-o", folder / name)
    for name in ("app", "serial-app"):
        shutil.copy(tools.build / "examples/halo", folder / name)
    run("mpicc.mpich", ROOT / "examples/halo.c", "-o", folder / "app-mpich")
    shutil.copytree(PROGRAMS / "structure", folder / "src")
    shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    (folder / "in.melt").write_text((folder / "in.slab").read_text().replace("500", "5"))
    (folder / "sent.lua").write_text(
        re.search("```lua(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)[1])
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_run(page, prefix, samples, tmp_path):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    settings = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}",
                "LD_LIBRARY_PATH": f"{prefix}/lib", "OMPI_MCA_rmaps_base_oversubscribe": "1"}
    for line in COMMAND.findall(page.read_text()):
        if own := re.search(r"(trace-[a-z]+)(.*?)( -- |[|#]|$)", line):
            known = run(prefix / "bin" / own[1], "--help").stdout
            assert all(re.search(option + "[= ]", known)
                       for option in re.findall(r"--[a-z-]+", own[2])), line
        if not NOT_RUN.search(line):
            for old, new in STAND_INS.items():
                line = re.sub(old, new, line)
            done = run("bash", "-c", line, cwd=tmp_path, env=settings)
            assert "cannot be preloaded" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", title.replace(" ", "-")) for title in titles]


def commands_of(prefix):
    """In the order of the reference."""
    names = re.findall("^## (trace-.*)", (ROOT / "docs/reference.md").read_text(), re.M)
    assert set(names) == {path.name for path in prefix.glob("bin/*")}
    return [prefix / "bin" / name for name in names]


def test_the_reference_is_up_to_date(prefix, tmp_path):
    run(ROOT / "packaging/describe_commands.py", "reference", tmp_path / "new",
        *commands_of(prefix))
    assert (tmp_path / "new").read_text() == (ROOT / "docs/reference.md").read_text(), (
        "run: ninja -C build reference")


def test_each_command_has_a_version_and_a_man_page_with_its_options(prefix):
    for command in commands_of(prefix):
        version = run(command, "--version").stdout
        assert re.fullmatch(rf"{command.name} \(Ranktape\) [\d.]+\n", version)
        shown = run("man", "--warnings", "--no-hyphenation", "-l",
                    prefix / f"share/man/man1/{command.name}.1")
        assert not shown.stderr
        assert all(option in shown.stdout
                   for option in re.findall(r" (--[a-z-]+)", run(command, "--help").stdout))


@pytest.mark.parametrize("words, expected", [
    ("trace-stats --thr", "--threshold"), ("trace-stats -t call_", "call_profile call_sites"),
    ("trace-stats --format = j", "json"), ("trace-view --fold n", "node"),
    ("trace-run --check l", "leaks"), ("trace-merge ru", "")])
def test_completion(prefix, words, expected):
    name, *_ = words.split()
    script = (f'. "$0"; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n'
              f'_{name.replace("-", "_")} {name} "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"\n'
              'echo "${COMPREPLY[@]}"')
    path = prefix / f"share/bash-completion/completions/{name}.bash"
    assert run("bash", "-c", script, path).stdout.strip() == expected


def test_the_module_file_finds_its_prefix(prefix):
    script = ('. /usr/share/modules/init/bash; module use "$0"; module load ranktape\n'
              'type -p trace-stats; echo "${LD_LIBRARY_PATH%%:*}"')
    assert run("bash", "-c", script, prefix / "share/ranktape/modulefiles").stdout.split() == [
        f"{prefix}/bin/trace-stats", f"{prefix}/lib"]
