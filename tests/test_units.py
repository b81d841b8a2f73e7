"""Runs each case of the C test programs that meson lists, so that one runner counts everything."""

import json

import pytest
from conftest import BUILD, run


def cases():
    for test in json.loads((BUILD / "meson-info/intro-tests.json").read_text()):
        (program,) = test["cmd"]
        for line in run(program, "-l").stdout.splitlines():
            if "/" in line:
                path = line[line.index("/"):]
                yield pytest.param(program, path, id=test["name"] + path)


@pytest.mark.parametrize("program, path", cases())
def test_case(program, path):
    assert f"ok 1 {path}" in run(program, "-p", path).stdout
