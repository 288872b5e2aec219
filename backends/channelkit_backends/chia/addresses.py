"""Puzzle hashes as people write them: bech32m, under `xch` or a test network's `txch`."""


def encode(puzzle_hash: bytes, prefix: str) -> str:
    from chia_wallet_sdk import Address

    if len(puzzle_hash) != 32:
        raise ValueError("a puzzle hash is 32 bytes")
    return str(Address(puzzle_hash, prefix).encode())


def decode(address: str, prefix: str) -> bytes:
    """Raises ValueError for a mistyped address, or one of another network."""
    from chia_wallet_sdk import Address

    decoded = Address.decode(address.lower())
    if decoded.prefix != prefix:
        raise ValueError(f"this network's addresses start with {prefix}1")
    return bytes(decoded.puzzle_hash)
