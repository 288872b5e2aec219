/// The embedded VM's native takes its vectors by value, where Sui's takes references.
module sui::ecdsa_k1;

public native fun secp256k1_verify(
    signature: vector<u8>,
    key: vector<u8>,
    message: vector<u8>,
    hash: u8,
): bool;
