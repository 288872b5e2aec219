"""Battleship's shot proof beside ark-groth16 and snarkjs, then larger circuits.

    python benchmarks/zk/compare.py [CONSTRAINTS ...]

It needs Cargo and Node. All three prove the same files on the same cores, in turns, and each
figure is the median of the quietest turn. Only channelkit's times include making the witness.
"""

import json
import os
import resource
import secrets
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from hashlib import sha256
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter
from typing import Any

from platformdirs import user_cache_path

from channelkit import zk
from channelkit_games.battleship.circuits import CONTEXT_BYTES, commitment_to, shot
from channelkit_games.battleship.fleet import FLEET_TILES, TILES

HERE = Path(__file__).parent
CACHE = user_cache_path("channelkit") / "zk-benchmark"
TURNS, SHOTS = 5, 20
Times = dict[str, list[float]]


def timed(seconds: list[float], work: Callable[..., Any], *arguments: Any) -> Any:
    start = perf_counter()
    result = work(*arguments)
    seconds.append(perf_counter() - start)
    return result


def run(command: list[str | Path], **environment: str) -> str:
    env = os.environ | environment
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def build_ark() -> Path:
    crate = shutil.copytree(HERE / "ark", CACHE / "ark", dirs_exist_ok=True)
    command = ["cargo", "build", "--release", "--quiet", f"--manifest-path={crate}/Cargo.toml"]
    run([*command, f"--target-dir={crate}/target"], RUSTFLAGS="-C target-cpu=native")
    return crate / "target/release/ark-driver"


def export(r1cs: zk.R1CS, witnesses: list[zk.Witness]) -> list[Path]:
    circuit = zk.write_r1cs(r1cs)
    files = {f"{sha256(circuit).hexdigest()[:16]}.r1cs": circuit}
    files |= {f"{index}.wtns": zk.write_wtns(w.wires) for index, w in enumerate(witnesses)}
    for name, content in files.items():
        (CACHE / name).write_bytes(content)
    return [CACHE / name for name in files]


def shots_at_a_new_board() -> list[Callable[[], zk.Witness]]:
    ships = Random().sample(range(TILES), FLEET_TILES)
    tiles = [int(tile in ships) for tile in range(TILES)]
    context, salt = secrets.randbits(8 * CONTEXT_BYTES), secrets.randbelow(zk.MODULUS)
    commitment = commitment_to(sum(1 << tile for tile in ships), context, salt)
    known = partial(shot.witness, commitment=commitment, context=context, tiles=tiles, salt=salt)
    targets = Random().sample(range(TILES), SHOTS)
    return [partial(known, x=tile % 10, y=tile // 10, hit=tiles[tile]) for tile in targets]


def time_channelkit(key_file: bytes, shots: list[Callable[[], zk.Witness]]) -> Times:
    def answer(prover: zk.Prover, witness: Callable[[], zk.Witness]) -> bytes:
        return prover.prove(witness()).to_bytes()

    def read_key_and_answer(witness: Callable[[], zk.Witness]) -> bytes:
        return answer(zk.Prover(zk.ProvingKey.from_bytes(key_file)), witness)

    times: Times = defaultdict(list)
    key = zk.ProvingKey.from_bytes(key_file)
    for witness in shots:
        timed(times["first"], read_key_and_answer, witness)
        prover = zk.Prover(key)
        timed(times["cold"], answer, prover, witness)
    verifying_key = key.verifying_key.to_bytes()
    for witness in shots:
        proof = timed(times["prove"], answer, prover, witness)
        inputs = [value.to_bytes(32, "little") for value in witness().public]
        task = "verify" if "new" in times else "new"
        assert timed(times[task], zk.verify_bytes, verifying_key, proof, inputs)
    return times


def compare_shots(ark: Path) -> None:
    modules = run([HERE.parents[1] / "scripts/snarkjs.sh"]).strip()
    key_file = zk.Setup.create(shot.r1cs, "benchmark").key.to_bytes()
    best: dict[str, float] = defaultdict(lambda: float("inf"))
    for _ in range(TURNS):
        shots = shots_at_a_new_board()
        files = export(shot.r1cs, [witness() for witness in shots])
        driver = HERE / "snarkjs_driver.cjs"
        results = {
            "our": time_channelkit(key_file, shots),
            "ark": json.loads(run([ark, *files])),
            "snarkjs": json.loads(run(["node", driver, *files], NODE_PATH=modules)),
        }
        for prover, times in results.items():
            for task, seconds in times.items():
                best[f"{prover} {task}"] = min(best[f"{prover} {task}"], median(seconds) * 1000)
    print(f"The shot circuit: {len(shot.r1cs.constraints)} constraints, {os.cpu_count()} cores")
    print(f"{'':36}{'channelkit':>12}{'ark-groth16':>20}{'snarkjs':>20}")
    for label, ours, theirs in (
        ("answering a shot", best["our prove"], "prove"),
        ("from cold (the work once per board)", best["our cold"], "prove"),
        ("from cold, with a key yet to be read", best["our first"], "prove"),
        ("verifying", best["our verify"], "verify"),
        ("verifying a board's first answer", best["our new"], "verify"),
    ):
        peers = (best[f"{peer} {theirs}"] for peer in ("ark", "snarkjs"))
        cells = "".join(f"{f'{ms:.2f} ms ({ms / ours:.1f}x)':>20}" for ms in peers)
        print(f"{label:36}{ours:9.2f} ms{cells}")


def chain_of(length: int) -> zk.Circuit:
    """The worst case: every wire is a full-size number, and is used on both sides."""

    def define(c: zk.Builder) -> None:
        start, value = c.public("start"), c.private("secret")
        for _ in range(length):
            value = value * (value + start)

    return zk.Circuit(define)


def time_large(length: int, ark: Path) -> str:
    circuit, times = chain_of(length), list[float]()
    r1cs = timed(times, lambda: circuit.r1cs)
    setup = timed(times, zk.Setup.create, r1cs, "benchmark")
    timed(times, setup.check, r1cs)
    witness = partial(circuit.witness, start=3, secret=secrets.randbelow(zk.MODULUS))
    timed(times, lambda: zk.Prover(setup.key).prove(witness()))
    times += json.loads(run([ark, *export(r1cs, [witness()])]))["prove"]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{length:12,}" + "".join(f"{x:10.2f} s" for x in times) + f"{megabytes:9.0f} MB"


def main() -> None:
    ark = build_ark()
    compare_shots(ark)
    titles = ("constraints", "compile", "setup", "check", "prove", "ark proves", "peak memory")
    print("\n" + "".join(f"{title:>12}" for title in titles))
    for length in map(int, sys.argv[1:] or ["5000", "50000"]):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
            print(fresh_process.submit(time_large, length, ark).result())


if __name__ == "__main__":
    main()
