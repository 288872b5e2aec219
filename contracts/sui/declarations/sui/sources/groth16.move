module sui::groth16;

public struct Curve has copy, drop, store {}
public struct PreparedVerifyingKey has copy, drop, store {}
public struct PublicProofInputs has copy, drop, store {}
public struct ProofPoints has copy, drop, store {}

public native fun bls12381(): Curve;
public native fun prepare_verifying_key(curve: &Curve, key: &vector<u8>): PreparedVerifyingKey;
public native fun public_proof_inputs_from_bytes(bytes: vector<u8>): PublicProofInputs;
public native fun proof_points_from_bytes(bytes: vector<u8>): ProofPoints;
public native fun verify_groth16_proof(
    curve: &Curve,
    key: &PreparedVerifyingKey,
    inputs: &PublicProofInputs,
    proof: &ProofPoints,
): bool;
