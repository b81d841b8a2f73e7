#!/usr/bin/env python3
"""Writes man pages, bash completion and the manual's reference from what the commands say.

    describe_commands.py pages FOLDER PROGRAM...    NAME.1 and NAME.bash for each program
    describe_commands.py reference FILE PROGRAM...  docs/reference.md
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

OPTION = re.compile(r"  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? +(.*)")
TABLE = re.compile(r"^(\w+): (.*)\n((?:  .*\n)+)", re.MULTILINE)
PATH_VALUE = re.compile(r"FILE|FOLDER|PATH|VIEW|AFTER|RUN|COMMAND")


@dataclass(frozen=True)
class Option:
    short: str | None
    name: str
    value: str | None
    help: str

    def spellings(self) -> list[str]:
        return [self.short, self.name] if self.short else [self.name]

    def as_typed(self) -> str:
        return ", ".join(self.spellings()) + (f" {self.value}" if self.value else "")


@dataclass(frozen=True)
class Table:
    name: str
    help: str
    columns: list[list[str]]


@dataclass(frozen=True)
class Command:
    name: str
    version: str
    operands: str
    summary: str
    details: str
    options: list[Option]
    tables: list[Table]


def ask(program: str, option: str) -> str:
    return subprocess.run([program, option], env={**os.environ, "LC_ALL": "C.UTF-8"},
                          stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def read_command(program: str) -> Command:
    usage, summary, *rest = ask(program, "--help").strip().split("\n\n")
    lines = [line for part in rest if "Options:\n" in part for line in part.splitlines()]
    options = [Option(*found.groups()) for found in map(OPTION.fullmatch, lines) if found]
    listing = ask(program, "--list") if any(one.name == "--list" for one in options) else ""
    return Command(
        Path(program).name, ask(program, "--version").split()[-1], usage.partition("]")[2].strip(),
        summary, "\n\n".join(part for part in rest if "Options:\n" not in part),
        [*options[1:], options[0]],
        [Table(name, words, [line.split(maxsplit=1) for line in columns.splitlines()])
         for name, words, columns in TABLE.findall(listing)])


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-")
    return "\n".join(r"\&" + line if line else ".PP" for line in escaped.split("\n"))


def man_page(command: Command, names: list[str]) -> str:
    lines = [f'.TH {command.name.upper()} 1 "" "Ranktape {command.version}" "User Commands"',
             ".SH NAME", rf"{command.name} \- {roff(command.summary)[2:]}",
             ".SH SYNOPSIS", rf"\fB{roff(command.name)}\fR [OPTION...] {roff(command.operands)}",
             ".SH DESCRIPTION", roff(command.details), ".SH OPTIONS"]
    for option in command.options:
        lines += [".TP", rf"\fB{roff(option.as_typed())}\fR", roff(option.help)]
    lines += [".SH TABLES"] if command.tables else []
    for table in command.tables:
        lines += [".TP", rf"\fB{table.name}\fR", roff(table.help)]
    others = ", ".join(rf"\fB{roff(name)}\fR(1)" for name in names if name != command.name)
    return "\n".join([*lines, ".SH SEE ALSO", others, ".PP",
                      "The manual is in the folder share/doc/ranktape of the installation.", ""])


def choices(command: Command, option: Option) -> list[str]:
    """Those of a value such as `light|dark`, or of a help that starts as `text, csv or json`."""
    if option.name == "--table" and command.tables:
        return [table.name for table in command.tables]
    if "|" in (option.value or ""):
        return (option.value or "").split("|")
    listed = re.search(r"(?:^|: |at )((?:\w+, )*\w+ or \w+)(?:;|$)", option.help)
    return re.split(", | or ", listed[1]) if listed else []


def completion(command: Command) -> str:
    cases = ""
    for option in command.options:
        words = " ".join(choices(command, option))
        if option.value and not PATH_VALUE.match(option.value) and "folder" not in option.help:
            cases += f"    {'|'.join(option.spellings())}) words='{words}' ;;\n"
    function = "_" + command.name.replace("-", "_")
    return f"""{function}() {{
    local typed=$2 before=$3 words
    [[ $typed == = ]] && typed=
    [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
    case $before in
{cases}    *)
        [[ $typed == -* ]] || {{ compopt -o default 2>/dev/null; return 0; }}
        words='{" ".join(option.name for option in command.options)}'
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -F {function} {command.name}
"""


def markdown_table(heading: str, rows: list[list[str]]) -> list[str]:
    def cell(text: str) -> str:
        return text.replace("|", r"\|")
    return [f"| {heading} | Meaning |", "|---|---|",
            *(f"| `{cell(name)}` | {cell(' '.join(words))} |" for name, *words in rows), ""]


def reference(commands: list[Command]) -> str:
    lines = ["# Reference", "",
             "`ninja -C build reference` writes this page from the commands' own help.", "",
             "## Settings", "", "Each is a variable for the tracer, and a flag of `trace-run`.", ""]
    settings = [option for command in commands for option in command.options
                if option.help.startswith("TRACE_")]
    lines += markdown_table("Setting", [option.help.split(": ", 1) for option in settings])
    seen: list[Table] = []
    for command in commands:
        usage = f"    {command.name} [OPTION...] {command.operands}".rstrip()
        lines += [f"## {command.name}", "", usage, "", command.summary, command.details, ""]
        lines += markdown_table("Option", [
            [option.as_typed(), option.help] for option in command.options
            if option not in settings and option.name not in ("--help", "--version")])
        for table in (table for table in command.tables if table not in seen):
            lines += [f"### `{command.name} --table {table.name}`", "", table.help + ".", ""]
            lines += markdown_table("Column", table.columns)
        seen += command.tables
    return "\n".join(lines)


def main(kind: str, output: str, *programs: str) -> None:
    commands = [read_command(program) for program in programs]
    if kind == "reference":
        Path(output).write_text(reference(commands), encoding="utf-8")
        return
    for command in commands:
        page = man_page(command, [other.name for other in commands])
        Path(output, command.name + ".1").write_text(page, encoding="utf-8")
        Path(output, command.name + ".bash").write_text(completion(command), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
