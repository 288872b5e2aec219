/// Sui's interface over the embedded VM's natives, which take their vectors by value.
module sui::groth16;

public struct Curve has copy, drop, store { id: u8 }

public struct PreparedVerifyingKey has copy, drop, store {
    input_points: vector<u8>,
    alpha_beta: vector<u8>,
    gamma: vector<u8>,
    delta: vector<u8>,
}

public struct PublicProofInputs has copy, drop, store { bytes: vector<u8> }

public struct ProofPoints has copy, drop, store { bytes: vector<u8> }

public fun bls12381(): Curve { Curve { id: 0 } }

public fun prepare_verifying_key(curve: &Curve, key: &vector<u8>): PreparedVerifyingKey {
    prepare_verifying_key_internal(curve.id, *key)
}

public fun public_proof_inputs_from_bytes(bytes: vector<u8>): PublicProofInputs {
    PublicProofInputs { bytes }
}

public fun proof_points_from_bytes(bytes: vector<u8>): ProofPoints { ProofPoints { bytes } }

public fun verify_groth16_proof(
    curve: &Curve,
    key: &PreparedVerifyingKey,
    inputs: &PublicProofInputs,
    proof: &ProofPoints,
): bool {
    let PreparedVerifyingKey { input_points, alpha_beta, gamma, delta } = *key;
    let (inputs, proof) = (inputs.bytes, proof.bytes);
    verify_groth16_proof_internal(curve.id, input_points, alpha_beta, gamma, delta, inputs, proof)
}

native fun prepare_verifying_key_internal(curve: u8, key: vector<u8>): PreparedVerifyingKey;

native fun verify_groth16_proof_internal(
    curve: u8,
    input_points: vector<u8>,
    alpha_beta: vector<u8>,
    gamma: vector<u8>,
    delta: vector<u8>,
    inputs: vector<u8>,
    proof: vector<u8>,
): bool;
