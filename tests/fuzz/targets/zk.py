"""What is read can be written and read again, and no other proof or key passes for the true one."""

import msgspec

from channelkit import zk
from channelkit.zk.proving_key import decode_file
from channelkit.zk.transcript import Transcript
from tests.fuzz.decoder import Decoder, in_json, in_msgpack, no_refusal
from tests.zk.circuits import factors


def round_trip(name, read, write, value, *damage):
    def check(data):
        found = read(data)
        with no_refusal():
            assert read(write(found)) == found

    written = write(value)
    return Decoder(name, check, [written.encode() if damage else written], *damage)


def decoders():
    setup = zk.Setup.create(factors.r1cs, "first")
    witness = factors.witness(product=35, memo=9, p=5, q=7)
    proof, key = zk.Prover(setup.key).prove(witness), setup.key.verifying_key
    inputs = [each.to_bytes(32, "little") for each in (35, 9)]

    def proof_bytes(data):
        assert zk.verify_bytes(key.to_bytes(), data, inputs) == (data == proof.to_bytes())
        assert zk.Proof.from_bytes(data).to_bytes() == data

    def key_bytes(data):
        zk.verify_bytes(data, proof.to_bytes(), inputs)
        assert zk.VerifyingKey.from_bytes(data).to_bytes() == data

    def proving_key(data):
        found = zk.ProvingKey.from_bytes(data)
        zk.Setup(found, setup.transcript).check(factors.r1cs)
        assert found == setup.key

    def prove(data):
        zk.Prover(zk.ProvingKey.from_bytes(data)).prove(witness)

    def ceremony(data):
        found = zk.Setup(setup.key, decode_file(data, Transcript, "setup transcript"))
        found.check(factors.r1cs)
        assert found.receipts == setup.receipts

    def r1cs(data):
        written = zk.write_r1cs(zk.read_r1cs(data))
        with no_refusal():
            assert zk.write_r1cs(zk.read_r1cs(written)) == written

    return [
        Decoder("proof", proof_bytes, [proof.to_bytes()]),
        Decoder("verifying_key", key_bytes, [key.to_bytes()]),
        Decoder("proving_key", proving_key, [setup.key.to_bytes()], in_msgpack),
        Decoder("unchecked_key", prove, [setup.key.to_bytes()], in_msgpack),
        Decoder("ceremony", ceremony, [msgspec.msgpack.encode(setup.transcript)], in_msgpack),
        Decoder("r1cs", r1cs, [zk.write_r1cs(factors.r1cs)]),
        round_trip("wtns", zk.read_wtns, zk.write_wtns, [1, 35, 9, 5, 7]),
        round_trip("key_json", zk.key_from_json, zk.key_to_json, key, in_json),
        round_trip("proof_json", zk.proof_from_json, zk.proof_to_json, proof, in_json),
        round_trip("inputs_json", zk.inputs_from_json, zk.inputs_to_json, [35, 9], in_json),
    ]
