"""Against the real circom compiler and snarkjs."""

import os
import subprocess
from pathlib import Path

import pytest

from channelkit import zk
from tests.zk.circuits import factors

pytestmark = pytest.mark.toolchain

CIRCOM = """
pragma circom 2.0.0;
template Cubic() {
    signal input offset;
    signal input x;
    signal output y;
    signal square <== x * x;
    y <== square * x + offset;
}
component main {public [offset]} = Cubic();
"""

SNARKJS = """
const fs = require("node:fs");
const { curves, groth16, powersOfTau, wtns, zKey } = require("snarkjs");
const read = (name) => JSON.parse(fs.readFileSync(name + ".json"));
const write = (name, value) => fs.writeFileSync(name + ".json", JSON.stringify(value));
(async () => {
  const [blank, mixed, powers, draft, key] = [0, 1, 2, 3, 4].map(() => ({ type: "mem" }));
  await powersOfTau.newAccumulator(await curves.getCurveFromName("bls12381"), 4, blank);
  await powersOfTau.contribute(blank, mixed, "test", "first");
  await powersOfTau.preparePhase2(mixed, powers);
  await zKey.newZKey("ours.r1cs", powers, draft);
  await zKey.contribute(draft, key, "test", "second");
  const { proof, publicSignals } = await groth16.prove(key, "ours.wtns");
  write("their_key", await zKey.exportVerificationKey(key));
  write("their_proof", proof);
  write("their_inputs", publicSignals);
  for (const inputs of [["35", "9"], ["36", "9"]])
    console.log(await groth16.verify(read("our_key"), inputs, read("our_proof")));
  await wtns.calculate({ offset: 5, x: 3 }, "cubic_js/cubic.wasm", "cubic.wtns");
  process.exit(0);
})();
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, setup, witness, proof):
    """Where both tools have been run once, since each is slow to start."""
    folder = tmp_path_factory.mktemp("snarkjs")
    installer = Path(__file__).parents[2] / "scripts/snarkjs.sh"
    modules = subprocess.check_output([installer], text=True).strip()
    (folder / "cubic.circom").write_text(CIRCOM)
    (folder / "ours.r1cs").write_bytes(zk.write_r1cs(factors.r1cs))
    (folder / "ours.wtns").write_bytes(zk.write_wtns(witness.wires))
    (folder / "our_key.json").write_text(zk.key_to_json(setup.key.verifying_key))
    (folder / "our_proof.json").write_text(zk.proof_to_json(proof))
    circom = [f"{modules}/.bin/circom2", "cubic.circom", "--r1cs", "--wasm", "--prime", "bls12381"]
    subprocess.run(circom, cwd=folder, check=True)
    env = os.environ | {"NODE_PATH": modules}
    verdicts = subprocess.check_output(["node", "-e", SNARKJS], cwd=folder, env=env)
    (folder / "verdicts").write_bytes(verdicts)
    return folder


def test_snarkjs_accepts_our_proof_for_its_own_inputs_only(folder):
    assert (folder / "verdicts").read_text().split() == ["true", "false"]


def test_we_accept_the_proof_that_snarkjs_made_from_our_files(folder):
    key = zk.key_from_json((folder / "their_key.json").read_text())
    proof = zk.proof_from_json((folder / "their_proof.json").read_text())
    inputs = zk.inputs_from_json((folder / "their_inputs.json").read_text())
    assert inputs == [35, 9]
    encoded = [value.to_bytes(32, "little") for value in inputs]
    assert zk.verify_bytes(key.to_bytes(), proof.to_bytes(), encoded)
    assert not key.verify(proof, [36, 9])


def test_we_prove_a_circuit_that_circom_compiled(folder):
    r1cs = zk.read_r1cs((folder / "cubic.r1cs").read_bytes())
    witness = r1cs.witness(zk.read_wtns((folder / "cubic.wtns").read_bytes()))
    assert witness.public == (32, 5)
    key = zk.Setup.create(r1cs, "test").key
    assert key.verifying_key.verify(zk.Prover(key).prove(witness), [32, 5])
