"""Our decoders, in groups that are fuzzed together. Each is a module in `targets`."""

from functools import cache
from importlib import import_module

TARGETS = {
    "peer": "a peer's frames into a live player, as they come and signed again",
    "ledger": "the embedded ledger's transactions, its guests' requests and its keeper's replies",
    "programs": "Program.decode, then both executors on what it accepts",
    "zk": "keys, proofs, .r1cs, .wtns, snarkjs's JSON and ceremony transcripts",
    "records": "a channel store's rows, and the signed encodings that backends read back",
    "transcripts": "transcripts, replayed",
    "rules": "each game's codecs, its moves, and terms as people type them",
    "text": "link frames, invitations, word lists and config.toml",
    "chia": "spends, a node's replies, a peer's terms and endorsement, and key files",
    "starknet": "the contracts' events, offers and replies, and a peer's signatures",
    "sui": "the contract's objects, and key files",
    "maps": "Tiled maps",
    "realms": "calls to the ledger's characters and items, and their rows",
    "hub": "what clients send a hub, and hub addresses",
    "rooms": "players' messages, deltas and input logs",
    "envelopes": "greetings of links and relays, the hub's bus, and Chia's and Starknet's RPC",
    "javascript": "a page's codecs, frames and executor, against Python's",
}
NEED_TOOLCHAIN = {"javascript"}


@cache
def decoders(target):
    return import_module(f"tests.fuzz.targets.{target}").decoders()
