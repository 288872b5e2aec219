/// Sui's signature over the embedded VM's native. The package is linked to this module's name.
module sui::ecdsa_vm;

public fun secp256k1_verify(
    signature: &vector<u8>,
    key: &vector<u8>,
    message: &vector<u8>,
    hash: u8,
): bool {
    sui::ecdsa_k1::secp256k1_verify(*signature, *key, *message, hash)
}
