#!/usr/bin/env python3
"""Generates the list of calls and their wrappers from mpi_calls.txt."""

import argparse
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

NOTICE = "/* Generated from mpi_calls.txt by generate_wrappers.py. */\n"


@dataclass(frozen=True)
class Clause:
    """The C that a clause adds to each stage of a wrapper. `{0}` is its first argument."""

    layout: str = ""
    first: str = ""
    guard: str = ""
    before: str = ""
    returned: str = ""
    after: str = ""


CLAUSES = {
    "send": Clause("LAYOUT_SENDS", before="call_put_send(&call, {0}, {1}, {2});"),
    "receive": Clause("LAYOUT_RECEIVES", before="call_put_receive(&call, {0}, {1}, {2});"),
    "probe": Clause("LAYOUT_PROBES", before="call_put_probe(&call, {0}, {1});"),
    "collective": Clause(
        "LAYOUT_COLLECTIVE",
        before="struct communicator *group = call_communicator(&call);\n"
        "    call_put_collective(&call, group, {0}, {1}, {2});",
    ),
    "got": Clause(
        before="MPI_Status own_status;\n    {0} = {0} == MPI_STATUS_IGNORE ? &own_status : {0};",
        returned="call_got(&call, {0}, {1});",
    ),
    "opens": Clause(returned="call_opened(&call, {0});"),
    "completes": Clause(
        "LAYOUT_AWAITS",
        guard="!call_await(&call, {0}, {1}) || !call_need_statuses(&call, &{4}, {5})",
        returned="call_completed(&call, {1}, {2}, {3}, {4});",
    ),
    "frees": Clause(
        guard="!call_await(&call, 1, {0})",
        returned="call_completed(&call, {0}, 1, NULL, NULL);",
    ),
    "makes": Clause(after="if (result == MPI_SUCCESS)\n        communicator_made(comm, *{0});"),
    "joins": Clause(after="if (result == MPI_SUCCESS)\n        communicator_joined(*{0});"),
    "duplicates": Clause(
        first="communicator_expect_copy({0});", after="communicator_expect_copy(MPI_COMM_NULL);"
    ),
    "after": Clause(after="{0};"),
    "on": Clause(),
    "by_hand": Clause(),
}


@dataclass
class Call:
    call_class: str
    name: str
    parameters: str
    clauses: dict[str, list[str]] = field(default_factory=dict)

    def parameter_names(self) -> list[str]:
        names = re.findall(r"(\w+)\s*(?:,|$)", self.parameters)
        return [name for name in names if name != "void"]

    def stage(self, name: str) -> list[str]:
        """Each clause's C for one stage. An argument that was left out is NULL."""
        templates = ((getattr(CLAUSES[key], name), values) for key, values in self.clauses.items())
        return [text.format(*values, "NULL") for text, values in templates if text]


def split_arguments(text: str) -> list[str]:
    """Splits at the commas that are outside parentheses."""
    arguments, depth = [""], 0
    for character in text:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return [argument.strip() for argument in arguments]


def logical_lines(path: Path) -> list[tuple[int, str]]:
    """Drops comments, and joins each line indented by eight or more to the one before."""
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        line = line.partition("#")[0].rstrip().expandtabs(4)
        if lines and line.startswith(" " * 8):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {line.strip()}")
        elif line:
            lines.append((number, line))
    return lines


def parse(path: Path) -> list[Call]:
    calls: list[Call] = []
    for number, line in logical_lines(path):
        keyword, _, rest = line.strip().partition(" ")
        if prototype := re.fullmatch(r"(\w+) +(MPI_\w+)\((.*)\)", line):
            calls.append(Call(prototype[1], prototype[2], prototype[3]))
        elif calls and line.startswith(" ") and keyword in CLAUSES:
            calls[-1].clauses[keyword] = split_arguments(rest)
        else:
            sys.exit(f"{path}:{number}: neither a prototype nor one of: {', '.join(CLAUSES)}")
    return calls


def call_list(calls: list[Call]) -> str:
    def macro(name: str, chosen: list[Call]) -> str:
        rows = [
            f"    X({calls.index(call)}, {call.name}, CLASS_{call.call_class.upper()}, "
            f"{' | '.join(call.stage('layout')) or 0})"
            for call in chosen
        ]
        return " \\\n".join([f"#define {name}(X)", *rows]) + "\n"

    generated = [call for call in calls if "by_hand" not in call.clauses]
    return (
        f"{NOTICE}#pragma once\n\n/* X(id, name, class, layout) */\n"
        f"{macro('FOR_EACH_CALL', calls)}\n{macro('FOR_EACH_GENERATED_CALL', generated)}"
    )


def wrapper(call: Call) -> str:
    names = call.parameter_names()
    real = f"REAL({call.name})({', '.join(names)})"
    comm = call.clauses.get("on", ["comm" if "comm" in names else "NO_HANDLE"])[0]
    operation = "op" if "op" in names else "NO_HANDLE"
    guards = [f"!CALL_BEGIN(&call, CALL_{call.name}, {comm}, {operation})", *call.stage("guard")]
    body = [
        *call.stage("first"),
        "struct call call;",
        f"if (UNLIKELY({' || '.join(guards)})) {{",
        f"    int result = {real};",
        *(f"    {text}" for text in call.stage("after")),
        "    return result;",
        "}",
        *call.stage("before"),
        "call_enter(&call);",
        f"int result = {real};",
        "call_returned(&call, result);",
        *call.stage("returned"),
        "call_leave(&call);",
        *call.stage("after"),
        "return result;",
    ]
    lines = "".join(f"    {line}\n" for line in body)
    return f"static int wrap_{call.name}({call.parameters})\n{{\n{lines}}}\n"


def wrappers(calls: list[Call]) -> str:
    generated = [call for call in calls if "by_hand" not in call.clauses]
    table = "".join(
        f"    [CALL_{call.name}] = WRAPPER({call.name}, wrap_{call.name}),\n" for call in generated
    )
    return "\n".join(
        [
            f'{NOTICE}#include "tracer/mpi_requests.h"\n#include "tracer/mpi_sizes.h"\n',
            *map(wrapper, generated),
            f"const any_function wrappers[CALL_COUNT] = {{\n{table}}};\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("descriptions", "call_list", "wrappers"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    calls = parse(paths.descriptions)
    paths.call_list.write_text(call_list(calls))
    paths.wrappers.write_text(wrappers(calls))


if __name__ == "__main__":
    main()
