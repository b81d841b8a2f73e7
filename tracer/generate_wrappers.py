#!/usr/bin/env python3
"""Generates the list of calls, and each MPI family's wrappers, from mpi_calls.txt."""

import argparse
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

NOTICE = "/* Generated from mpi_calls.txt by generate_wrappers.py. */\n"
SCOPES = {"MPI_Comm": "SCOPE_COMM", "MPI_Win": "SCOPE_WINDOW", "MPI_File": "SCOPE_FILE"}
INLINED = "inlined"  # in the place of a class, it lists calls that are described further on
HANDLE_POINTERS = [f"{c_type} *" for c_type in (*SCOPES, "MPI_Datatype")]


@dataclass(frozen=True)
class Clause:
    """The C that a clause adds to each stage of a wrapper. `{0}` is its first argument."""

    layout: str = ""
    first: str = ""
    guard: str = ""
    before: str = ""
    returned: str = ""
    after: str = ""
    uses_request: bool = False


COLLECTIVE = (
    "struct communicator *group = call_communicator(&call);\n"
    "    call_put_collective(&call, group, {0}, {1}, {2});"
)
IF_DONE = "if (result == MPI_SUCCESS)\n        "
# In the order in which their fields are recorded.
CLAUSES = {
    "send": Clause("LAYOUT_SENDS", before="call_put_send(&call, {0}, {1}, {2});"),
    "receive": Clause("LAYOUT_RECEIVES", before="call_put_receive(&call, {0}, {1}, {2});"),
    "probe": Clause("LAYOUT_PROBES", before="call_put_probe(&call, {0}, {1});"),
    "collective": Clause("LAYOUT_COLLECTIVE", before=COLLECTIVE),
    "together": Clause("LAYOUT_COLLECTIVE", before=COLLECTIVE.format("MPI_PROC_NULL", 0, 0)),
    "moves": Clause("LAYOUT_MOVES", before="call_put_move(&call, {0}, {1}, {2});"),
    "partitioned": Clause("LAYOUT_PARTITIONED"),
    "statusless": Clause(before="call.is_receive = false;"),
    "got": Clause(
        before="MPI_Status own_status;\n    {0} = {0} == MPI_STATUS_IGNORE ? &own_status : {0};",
        returned="call_got(&call, {0}, {1});",
    ),
    "claims": Clause(returned="call_claimed(&call, {0}, {1});"),
    "takes": Clause(
        before="MPI_Message claimed = {0} ? *{0} : MPI_MESSAGE_NULL;\n"
        "    call.displaced_before = displaced_so_far();",
        returned="call_took(&call, claimed, {0}, {1});",
        uses_request=True,
    ),
    "opens": Clause(returned="call_opened(&call, {0}, false);"),
    "prepares": Clause("LAYOUT_PERSISTENT", returned="call_opened(&call, {0}, true);"),
    "completes": Clause(
        "LAYOUT_AWAITS",
        guard="!call_await(&call, {0}, {1}) || !call_need_statuses(&call, &{4}, {5})",
        returned="call_completed(&call, {1}, {2}, {3}, {4});",
        uses_request=True,
    ),
    "starts": Clause(
        guard="!call_await(&call, {0}, {1})",
        returned="call_started(&call, {1});",
        uses_request=True,
    ),
    "frees": Clause(
        guard="!call_await(&call, 1, {0})",
        before="uint64_t cancelled_facts = request_if_cancelled({0});",
        returned="call_freed(&call, {0}, cancelled_facts);",
        uses_request=True,
    ),
    "cancels": Clause(before="request_add_facts({0}, FACT(IS_CANCELLING));", uses_request=True),
    "makes": Clause(after=IF_DONE + "communicator_made(scope, *{0});"),
    "joins": Clause(after=IF_DONE + "communicator_joined(*{0});"),
    "picks": Clause(after=IF_DONE + "communicator_picked(scope, *{0});"),
    "spawns": Clause(
        first="struct spawn spawn = spawn_begin(scope, {2}, {0}, {1});\n    {4};",
        after="spawn_end(&spawn, result == MPI_SUCCESS ? *{3} : MPI_COMM_NULL);",
    ),
    "duplicates": Clause(
        first="MPI_Comm outer = communicator_expect_copy(scope);",
        after="communicator_expect_copy(outer);",
    ),
    "opens_scope": Clause(after=IF_DONE + "scope_opened(scope, (uintptr_t)*{0});"),
    "closes_scope": Clause(after=IF_DONE + "scope_closed((uintptr_t)scope);"),
    "creates": Clause(
        returned=IF_DONE + "call_note_handle(&call, TOKEN_CREATED, (uintptr_t)*{0});"
    ),
    "destroys": Clause(
        before="uintptr_t destroyed = {0} ? (uintptr_t)*{0} : 0;",
        returned=IF_DONE + "call_note_handle(&call, TOKEN_DESTROYED, destroyed);",
    ),
    "after": Clause(after="{0};"),
    "fails_if": Clause(),
    "on": Clause(),
    "by_hand": Clause(),
}


@dataclass
class Description:
    call_class: str
    calls: list[str]
    names: list[str]
    clauses: dict[str, list[str]] = field(default_factory=dict)


class Call:
    """A description joined with one call's parameter types."""

    def __init__(self, name: str, description: Description, types: list[str],
                 is_inlined: bool) -> None:
        self.name, self.types, self.call_class = name, types, description.call_class
        self.kind = "INLINED_WRAPPER" if is_inlined else "SMALL_WRAPPER"
        self.names = description.names + [
            "op" if c_type == "MPI_Op" else "last" if at == len(types) - 1 else f"argument{at}"
            for at, c_type in enumerate(types) if at >= len(description.names)
        ]
        self.clauses = dict(description.clauses)
        for key in self.clauses.keys() & {"creates", "destroys"}:
            pointers = [each for each, its in zip(self.names, types) if its in HANDLE_POINTERS]
            self.clauses[key] = pointers[-1:]
        uses_request = any(CLAUSES[key].uses_request for key in self.clauses)
        if types[-1:] == ["MPI_Request *"] and not uses_request:
            is_persistent = name.removesuffix("_c").endswith("_init")
            self.clauses["prepares" if is_persistent else "opens"] = [self.names[-1]]

    def scope(self) -> tuple[str, str]:
        """The type and the value of its communicator, window or file."""
        if "on" in self.clauses:
            return self.types[0].rstrip(" *"), self.clauses["on"][0]
        found = (pair for pair in zip(self.types, self.names) if pair[0] in SCOPES)
        return next(found, ("MPI_Comm", "NO_HANDLE"))

    def stage(self, name: str) -> list[str]:
        """Each clause's C for one stage. An argument that was left out is NULL."""
        texts = {key: getattr(CLAUSES[key], name) for key in CLAUSES if key in self.clauses}
        return [text.format(*self.clauses[key], "NULL") for key, text in texts.items() if text]


def split_arguments(text: str) -> list[str]:
    """Splits at the commas that are outside parentheses."""
    arguments, depth = [""], 0
    for character in text:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return [argument.strip() for argument in arguments if argument.strip()]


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


def read_descriptions(path: Path) -> list[Description]:
    found: list[Description] = []
    for number, line in logical_lines(path):
        keyword, _, rest = line.strip().partition(" ")
        if head := re.fullmatch(r"(\w+)((?: +MPI_\w+)+) *(?:\((.*)\))?", line):
            found.append(Description(head[1], head[2].split(), split_arguments(head[3] or "")))
        elif found and line.startswith(" ") and keyword in CLAUSES:
            found[-1].clauses[keyword] = split_arguments(rest)
        else:
            sys.exit(f"{path}:{number}: neither a list of calls nor one of: {', '.join(CLAUSES)}")
    described = {name for each in found if each.call_class != INLINED for name in each.calls}
    if unknown := {name for each in found for name in each.calls} - described:
        sys.exit(f"{path}: {INLINED}, but not described: {', '.join(sorted(unknown))}")
    return found


def parameter_type(parameter: str) -> str:
    """`const int counts[]` gives `const int *`."""
    declared, brackets, _ = parameter.partition("[")
    c_type = re.sub(r"(?<=[\s*])\w+\s*$", "", declared)
    return " ".join(c_type.replace("*", " ").split()) + " *" * (c_type.count("*") + len(brackets))


def read_prototypes(compiler: str, include_folder: str) -> dict[str, list[str]]:
    header = subprocess.run(
        [*shlex.split(compiler), "-E", "-P", f"-I{include_folder}", "-"],
        input="#include <mpi.h>\n", text=True, stdout=subprocess.PIPE, check=True,
    ).stdout
    return {
        name: [parameter_type(each) for each in split_arguments(parameters) if each != "void"]
        for name, parameters in re.findall(r"\bint\s+(MPI_\w+)\s*\(([^()]*)\)", header)
    }


def family_calls(descriptions: list[Description], types: dict[str, list[str]]) -> list[Call]:
    inlined = {name for each in descriptions if each.call_class == INLINED for name in each.calls}
    return [
        Call(name, description, types[name], name in inlined)
        for description in descriptions if description.call_class != INLINED
        for base in description.calls
        for name in (base, f"{base}_c") if name in types
    ]


def call_list(calls: list[Call]) -> str:
    def macro(name: str, chosen: list[Call]) -> str:
        rows = [
            f"    X({calls.index(call)}, {call.name}, CLASS_{call.call_class.upper()}, "
            f"{' | '.join(call.stage('layout')) or 0}, {SCOPES[call.scope()[0]]})"
            for call in chosen
        ]
        return " \\\n".join([f"#define {name}(X)", *rows]) + "\n"

    generated = [call for call in calls if "by_hand" not in call.clauses]
    return (
        f"{NOTICE}#pragma once\n\n/* X(id, name, class, layout, scope) */\n"
        f"{macro('FOR_EACH_CALL', calls)}\n{macro('FOR_EACH_GENERATED_CALL', generated)}"
    )


def function(head: str, call: Call, body: list[str], *more: str) -> str:
    parameters = ", ".join([*map(" ".join, zip(call.types, call.names)), *more]) or "void"
    lines = "".join(f"    {line}\n" for line in body)
    return f"{head}_{call.name}({parameters})\n{{\n{lines}}}\n"


def repeated_test(call: Call) -> str:
    """The short way round a test's whole wrapper."""
    count, requests, _, _, statuses, status_count = call.clauses["completes"]
    name, arguments = call.name, ", ".join(call.names)
    succeeded = function("SMALL_WRAPPER succeeded", call, [
        *(f"(void){each};" for each in call.names),
        f"struct call call = poll_as_call(CALL_{name}, recorder, displaced_before);",
        "poll_returned(&call, result, false);",
        *call.stage("returned"),
        "poll_leave(&call, false);",
        "return result;",
    ], "int result", "struct recorder *recorder", "uint64_t displaced_before")
    return succeeded + function(f"{call.kind} wrap", call, [
        f"struct recorder *recorder = poll_repeats(CALL_{name}, __builtin_return_address(0),",
        f"    __builtin_frame_address(0), {count}, {requests}, &{statuses}, {status_count});",
        f"if (UNLIKELY(!recorder))\n        return whole_{name}({arguments});",
        "uint64_t displaced_before = displaced_so_far();",
        f"int result = ((__typeof__(&{name}))real_functions[CALL_{name}])({arguments});",
        f"if (UNLIKELY(result != MPI_SUCCESS || !({call.clauses['fails_if'][0]})))",
        f"    return succeeded_{name}({arguments}, result, recorder, displaced_before);",
        "poll_failed_again(recorder);",
        "return MPI_SUCCESS;",
    ])


def wrapper(call: Call) -> str:
    real = f"int result = REAL(&call, {call.name})({', '.join(call.names)});"
    operation = "op" if "op" in call.names else "NO_HANDLE"
    guards = [f"!CALL_BEGIN(&call, CALL_{call.name}, scope, {operation})", *call.stage("guard")]
    if "fails_if" in call.clauses:
        middle = [
            "poll_enter(&call);",
            real,
            f"bool has_failed = LIKELY(result == MPI_SUCCESS && ({call.clauses['fails_if'][0]}));",
            "if (poll_returned(&call, result, has_failed))\n        return result;",
            *call.stage("returned"),
            "poll_leave(&call, has_failed);",
        ]
    else:
        middle = ["call_enter(&call);", real, "call_returned(&call, result);",
                  *call.stage("returned"), "call_leave(&call);"]
    body = [
        "{} scope = {};".format(*call.scope()),
        *call.stage("first"),
        "struct call call;",
        f"if (UNLIKELY({' || '.join(guards)})) {{",
        *(f"    {text}" for text in [real, *call.stage("after"), "return result;"]),
        "}",
        *call.stage("before"),
        *middle,
        *call.stage("after"),
        "return result;",
    ]
    if "fails_if" in call.clauses and "completes" in call.clauses:
        return function(f"{call.kind} whole", call, body) + repeated_test(call)
    return function(f"{call.kind} wrap", call, body)


def wrappers(calls: list[Call]) -> str:
    generated = [call for call in calls if "by_hand" not in call.clauses]
    table = "".join(
        f"    [CALL_{call.name}] = WRAPPER({call.name}, wrap_{call.name}),\n" for call in generated
    )
    return "\n".join([NOTICE + '#include "tracer/mpi_wrappers.h"\n', *map(wrapper, generated),
                      f"const any_function wrappers[CALL_COUNT] = {{\n{table}}};\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("descriptions", type=Path)
    parser.add_argument("output_folder", type=Path)
    parser.add_argument("compiler")
    parser.add_argument("families", nargs="+", metavar="FAMILY=INCLUDE_FOLDER")
    arguments = parser.parse_args()
    descriptions = read_descriptions(arguments.descriptions)
    all_calls: dict[str, Call] = {}
    for family, _, include_folder in (each.partition("=") for each in arguments.families):
        calls = family_calls(descriptions, read_prototypes(arguments.compiler, include_folder))
        all_calls.update((call.name, call) for call in calls)
        (arguments.output_folder / f"wrappers_{family}.c").write_text(wrappers(calls))
    (arguments.output_folder / "call_list.h").write_text(call_list(list(all_calls.values())))


if __name__ == "__main__":
    main()
