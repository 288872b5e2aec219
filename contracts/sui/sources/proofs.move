/// Groth16 over BLS12-381, by Sui's own verifier. A key is prepared once and frozen.
module channelkit::proofs;

use std::hash::sha2_256;
use sui::groth16::{Self, PreparedVerifyingKey};

/// illegal move: the proof is false
const EFalseProof: u64 = 1;
/// another program's verifying key
const EAnotherKey: u64 = 2;

const INFINITY_FLAG: u8 = 0x40;
const PROOF_A: u64 = 0;
const PROOF_B: u64 = 48;
const PROOF_C: u64 = 144;

public struct Key has key {
    id: UID,
    prepared: Prepared,
}

/// Only a `Key` gives one, so the hash is always that of the bytes that were prepared.
public struct Prepared has copy, drop, store {
    hash: vector<u8>,
    key: PreparedVerifyingKey,
}

/// A transaction cannot pass a vector of references, so it passes a vector of these.
public fun prepared(key: &Key): Prepared { key.prepared }

public(package) fun publish(key: vector<u8>, ctx: &mut TxContext): ID {
    let prepared = Prepared {
        hash: sha2_256(key),
        key: groth16::prepare_verifying_key(&groth16::bls12381(), &key),
    };
    let key = Key { id: object::new(ctx), prepared };
    let id = object::id(&key);
    transfer::freeze_object(key);
    id
}

/// Sui would accept a point at infinity in a proof. The rules refuse it on every chain.
public(package) fun verify(
    keys: &vector<Prepared>,
    key: vector<u8>,
    proof: vector<u8>,
    inputs: vector<u8>,
) {
    let prepared = find(keys, sha2_256(key));
    assert!((proof[PROOF_A] | proof[PROOF_B] | proof[PROOF_C]) & INFINITY_FLAG == 0, EFalseProof);
    let inputs = groth16::public_proof_inputs_from_bytes(inputs);
    let proof = groth16::proof_points_from_bytes(proof);
    let holds = groth16::verify_groth16_proof(&groth16::bls12381(), prepared, &inputs, &proof);
    assert!(holds, EFalseProof);
}

fun find(keys: &vector<Prepared>, hash: vector<u8>): &PreparedVerifyingKey {
    let mut index = 0;
    while (index < keys.length()) {
        if (keys[index].hash == hash) return &keys[index].key;
        index = index + 1;
    };
    abort EAnotherKey
}
