import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from channelkit import zk
from channelkit.cli.zk import app
from channelkit.errors import ChannelkitError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("circuits.py"), tmp_path / "mine.py")
    monkeypatch.chdir(tmp_path)


def run(line, code=0):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def test_a_ceremony_of_two():
    run("setup mine.py:factors --name one")
    output = run("contribute mine.py:factors --name two --out second")
    assert "Still to contribute to round 2: one" in output
    run("contribute mine.py:factors --name one --keys second --out third")
    output = run("check tests.zk.circuits:factors --keys third")
    assert output.count("Round 1") == output.count("Round 2") == 2
    assert "Still" not in output


def test_export_prove_and_verify(witness):
    Path("mine.wtns").write_bytes(zk.write_wtns(witness.wires))
    run("setup mine.py:factors --name one")
    run("export mine.py:factors --out exported")
    run("prove exported/circuit.r1cs mine.wtns --keys keys/factors --out proved")
    verify = "verify exported/verification_key.json proved/public.json proved/proof.json"
    assert "holds" in run(verify)
    Path("proved/public.json").write_text('["36", "9"]')
    assert "does not hold" in run(verify, code=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check mine.py:factor", "choose from: factors"),
        ("check mine.py", "FILE.py:NAME"),
        ("check other.py:factors", "no file other.py"),
        ("check no_such_module:factors", "cannot import"),
        ("check other.r1cs", "cannot read"),
        ("check mine.py:factors", "cannot read keys/factors"),
        ("setup mine.py:factors --name one --keys .", "already exists"),
    ],
)
def test_mistakes_are_explained(line, message):
    with pytest.raises(ChannelkitError, match=message):
        run(line)
