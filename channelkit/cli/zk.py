"""`channelkit zk`: make, share and check a circuit's keys."""

import importlib
import inspect
import runpy
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import typer
from rich.console import Console
from rich.progress import track

from channelkit import zk
from channelkit.errors import StorageError, UnknownName, UsageError
from channelkit.zk.ceremony import read_file, require_unused

app = typer.Typer(help="Make, share and check the keys of zero-knowledge circuits.")

T = TypeVar("T")
CircuitName = Annotated[
    str, typer.Argument(metavar="CIRCUIT", help="FILE.py:NAME, MODULE:NAME or FILE.r1cs")
]
Keys = Annotated[
    Path | None, typer.Option(help="The keys' folder. By default, keys/NAME beside the circuit.")
]
Name = Annotated[str, typer.Option(help="Your name, for the transcript.")]
NewFolder = Annotated[Path, typer.Option(help="A folder to create.")]


@app.command()
def setup(circuit: CircuitName, name: Name, keys: Keys = None) -> None:
    """Make a circuit's keys from fresh secrets, which are never stored."""
    r1cs, folder = _find(circuit, keys)
    require_unused(folder)
    made = zk.Setup.create(r1cs, name, _track)
    made.save(folder)
    _describe(f"Wrote {folder}", r1cs, made)


@app.command()
def contribute(circuit: CircuitName, name: Name, out: NewFolder, keys: Keys = None) -> None:
    """Check a setup and mix in your own secrets, so that you need trust nobody else."""
    r1cs, folder = _find(circuit, keys)
    require_unused(out)
    made = zk.Setup.load(folder).contribute(r1cs, name, _track)
    made.save(out)
    _describe(f"Wrote {out}", r1cs, made)


@app.command()
def check(circuit: CircuitName, keys: Keys = None) -> None:
    """Check a proving key against its circuit and transcript, and list who made it."""
    r1cs, folder = _find(circuit, keys)
    loaded = zk.Setup.load(folder)
    loaded.check(r1cs, _track)
    _describe(f"The keys in {folder} follow from the circuit and the transcript", r1cs, loaded)


@app.command()
def export(circuit: CircuitName, out: NewFolder, keys: Keys = None) -> None:
    """Write circuit.r1cs and verification_key.json for circom's and snarkjs's tools."""
    r1cs, folder = _find(circuit, keys)
    key = zk.key_to_json(zk.Setup.load(folder).key.verifying_key)
    _write(out, {"circuit.r1cs": zk.write_r1cs(r1cs), "verification_key.json": key.encode()})


@app.command()
def prove(circuit: CircuitName, witness: Path, out: NewFolder, keys: Keys = None) -> None:
    """Prove a .wtns file, and write snarkjs's proof.json and public.json."""
    r1cs, folder = _find(circuit, keys)
    require_unused(out)
    with Console(stderr=True).status("Proving"):
        values = r1cs.witness(zk.read_wtns(read_file(witness)))
        proof = zk.Prover(zk.Setup.load(folder).key).prove(values)
    texts = {"proof.json": zk.proof_to_json(proof), "public.json": zk.inputs_to_json(values.public)}
    _write(out, {file: text.encode() for file, text in texts.items()})


@app.command()
def verify(key: Path, public: Path, proof: Path) -> None:
    """Check a proof, given as snarkjs's three JSON files. Exits with 1 if it does not hold."""
    verifying_key, inputs = zk.key_from_json(read_file(key)), zk.inputs_from_json(read_file(public))
    if not verifying_key.verify(zk.proof_from_json(read_file(proof)), inputs):
        typer.echo("The proof does not hold for this key and these inputs.", err=True)
        raise typer.Exit(1)
    typer.echo("The proof holds.")


class _Found(NamedTuple):
    r1cs: zk.R1CS
    folder: Path


def _find(circuit: str, keys: Path | None) -> _Found:
    if circuit.lower().endswith(".r1cs"):
        file = Path(circuit)
        return _Found(zk.read_r1cs(read_file(file)), keys or file.parent / "keys" / file.stem)
    source, _, name = circuit.rpartition(":")
    circuits = {key: x for key, x in _names_in(source).items() if isinstance(x, zk.Circuit)}
    if name not in circuits:
        raise UnknownName("circuit", name, circuits)
    file = Path(inspect.getfile(circuits[name].define))
    return _Found(circuits[name].r1cs, keys or file.parent / "keys" / name)


def _names_in(source: str) -> dict[str, object]:
    if not source:
        raise UsageError("name a circuit as FILE.py:NAME, MODULE:NAME or FILE.r1cs")
    if source.endswith(".py"):
        if not Path(source).is_file():
            raise UsageError(f"there is no file {source}")
        return runpy.run_path(source)
    try:
        return vars(importlib.import_module(source))
    except (ImportError, TypeError) as error:
        raise UsageError(f"cannot import {source}: {error}") from error


def _track(items: Sequence[T], description: str, /) -> Iterable[T]:
    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    return track(items, description, console=console, transient=True)


def _describe(headline: str, r1cs: zk.R1CS, made: zk.Setup) -> None:
    typer.echo(f"{headline}.")
    typer.echo(f"Constraints: {len(r1cs.constraints):,}. Public inputs: {r1cs.public_count}.")
    typer.echo(f"Verifying key (SHA-256): {sha256(made.key.verifying_key.to_bytes()).hexdigest()}")
    rounds: dict[int, dict[str, str]] = {1: {}, 2: {}}
    for receipt in made.receipts:
        rounds[receipt.round][receipt.name.casefold()] = receipt.name
        typer.echo(f"Round {receipt.round}: {receipt.digest} {receipt.name}")
    typer.echo("Proofs cannot be forged if, in each round, one contributor kept no secret.")
    if waiting := [name for key, name in rounds[1].items() if key not in rounds[2]]:
        typer.echo(f"Still to contribute to round 2: {', '.join(waiting)}")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    require_unused(folder)
    try:
        folder.mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise StorageError(f"cannot write {folder}: {error.strerror}") from error
    typer.echo(f"Wrote {' and '.join(files)} in {folder}.")
