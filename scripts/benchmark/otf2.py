"""Reading OTF2 beside otf2-print, and writing OTF2 and Perfetto's format."""

from .harness import CALLS, Bench


def otf2_part(bench: Bench) -> None:
    tools = bench.build / "tools"
    for pattern, ranks in (("halo", 16), ("random", 64)):
        print(f"{pattern}: 10 million synthetic calls on {ranks} ranks")
        source = f"for-export-{pattern}"
        bench.run([bench.build / "tests/synthesize", source, pattern, ranks, CALLS // ranks])
        bench.run([tools / "trace-merge", source])
        for name, output in (("OTF2", "out.otf2"), ("Perfetto", "out.pftrace")):
            [export] = bench.best([tools / "trace-export", source, "-o", output])
            bench.show(f"export to {name}, s", export.seconds)
            bench.show(f"export to {name}, MiB", export.peak_mib)
        (bench.folder / "out.pftrace").unlink()
        printing, reading = bench.best(["otf2-print", "--silent", "out.otf2"],
                                       [tools / "trace-merge", "out.otf2"])
        bench.show(f"import / otf2-print --silent ({printing.seconds:.2f} s)",
                   reading.seconds / printing.seconds, at_most=1.5)
        bench.show("import, MiB", reading.peak_mib)
