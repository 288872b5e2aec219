"""Follows docs/tutorial.md: runs each command and writes each file, in order."""

import json
import os
import re
import shlex
import site
import subprocess
import sys
from pathlib import Path

import pytest

from channelkit import UsageError
from channelkit.kit import scaffold

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()
BLOCKS = re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', PAGE, re.DOTALL | re.MULTILINE)


class Reader:
    """Works in a new environment that sees this one's packages, so that nothing is downloaded."""

    def __init__(self, home):
        self.folder = home
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "venv"], check=True)
        [packages] = (home / "venv").glob("lib/*/site-packages")
        inherited = (f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
        (packages / "inherited.pth").write_text("".join(inherited))
        self.python = home / "venv" / "bin" / "python"
        self.environment = os.environ | {"CHANNELKIT_HOME": str(home / "data")}
        self.environment["PIP_NO_BUILD_ISOLATION"] = "0"  # pip reads 0 as "do not isolate"

    def run(self, line, status=0):
        program, *arguments = shlex.split(line)
        if program == "cd":
            self.folder /= arguments[0]
            return ""
        start = (
            ["-c", "from channelkit.cli import main; main()"]
            if program == "channelkit"
            else ["-m", program]
        )
        done = subprocess.run(
            [self.python, "-P", *start, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, f"{line}\n{done.stdout}\n{done.stderr}"
        return done.stdout


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """A reader who has done everything that needs no chain."""
    reader = Reader(tmp_path_factory.mktemp("tutorial"))
    for language, title, text in BLOCKS:
        if language == "python":
            (reader.folder / title).write_text(text)
        else:
            for line in text.splitlines():
                if "--json" not in line:
                    reader.run(line)
    return reader


MATCHES = [line for _, _, text in BLOCKS for line in text.splitlines() if "--json" in line]


@pytest.mark.parametrize(
    "line",
    [pytest.param(line, marks=[pytest.mark.toolchain] * ("starknet" in line)) for line in MATCHES],
)
def test_the_matches_end_as_the_page_says(reader, line):
    result = json.loads(reader.run(line).splitlines()[-1])
    if "--cheat" in line:
        assert (result["ended"], result["payouts"]) == ("slash", [200, 0])
    else:
        assert (result["ended"], sorted(result["payouts"])) == ("onchain", [0, 200])


def test_check_catches_the_generous_timeout(reader, tmp_path):
    rules = (reader.folder / "pennies" / "rules.py").read_text()
    generous = rules.replace("call=side))", "call=side), timeout_share=self.pot // 2)")
    (tmp_path / "generous.py").write_text(generous)
    output = reader.run(f"channelkit check {tmp_path / 'generous.py'} --matches 20", status=1)
    assert re.search(r"A gets \d+ by withholding move 6, and at most 0", output)


def test_a_new_package_passes_its_own_tests(tmp_path):
    folder = scaffold(" Nim-Two ", tmp_path)
    assert "class NimTwo(" in (folder / "nim_two" / "rules.py").read_text()
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, check=True)
    with pytest.raises(UsageError, match="not empty"):
        scaffold("nim_two", tmp_path)


@pytest.mark.parametrize("name", ["", "../up", "2048", "class", "random", "duel", "State", "é"])
def test_a_name_that_could_not_work_is_refused(tmp_path, name):
    with pytest.raises(UsageError):
        scaffold(name, tmp_path)
    assert not any(tmp_path.iterdir())
