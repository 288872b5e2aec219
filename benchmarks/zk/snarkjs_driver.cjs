// Times snarkjs on circom files: `node snarkjs_driver.cjs CIRCUIT.r1cs WITNESS.wtns...`.
// It gets the wires ready-made, with its key in memory and its threads already running.
const fs = require("node:fs");
const { curves, groth16, powersOfTau, r1cs, zKey } = require("snarkjs");

async function makeKey(circuit, file) {
  const { nConstraints, nPubInputs } = await r1cs.info(circuit);
  const power = Math.ceil(Math.log2(nConstraints + nPubInputs + 1));
  const [blank, mixed, powers, draft] = [0, 1, 2, 3].map(() => ({ type: "mem" }));
  await powersOfTau.newAccumulator(await curves.getCurveFromName("bls12381"), power, blank);
  await powersOfTau.contribute(blank, mixed, "benchmark", "first");
  await powersOfTau.preparePhase2(mixed, powers);
  await zKey.newZKey(circuit, powers, draft);
  await zKey.contribute(draft, file, "benchmark", "second");
}

async function timed(seconds, work) {
  const start = performance.now();
  const result = await work();
  seconds.push((performance.now() - start) / 1000);
  return result;
}

async function main(circuit, ...witnesses) {
  const file = `${circuit}.zkey`;
  if (!fs.existsSync(file)) await makeKey(circuit, file);
  const key = fs.readFileSync(file);
  const verifyingKey = await zKey.exportVerificationKey(key);
  const times = { prove: [], verify: [] };
  for (const wires of witnesses.map((path) => fs.readFileSync(path))) {
    const { proof, publicSignals } = await timed(times.prove, () => groth16.prove(key, wires));
    const valid = await timed(times.verify, () => groth16.verify(verifyingKey, publicSignals, proof));
    if (!valid) throw new Error("snarkjs refused its own proof");
  }
  console.log(JSON.stringify(times));
}

main(...process.argv.slice(2)).then(() => process.exit(0));
