"""A trusted setup that several people can contribute to (Bowe, Gabizon and Miers, 2017).

Round one makes the powers, and round two the key's delta. The key is sound if, in each round,
one contributor's secrets are lost. Secrets live in memory during one call and are never written.
"""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

import msgspec

from channelkit.errors import StorageError, UsageError
from channelkit.zk.circom import write_r1cs
from channelkit.zk.errors import Malformed
from channelkit.zk.keycheck import check_key, check_powers
from channelkit.zk.keygen import Powers, Trapdoor, key_from_powers, with_delta
from channelkit.zk.progress import Track, quietly
from channelkit.zk.proving_key import ProvingKey, decode_file
from channelkit.zk.r1cs import R1CS
from channelkit.zk.transcript import Round, Transcript, pack_powers

_FILES = ("proving.key", "verifying.key", "transcript.bin")


class Receipt(NamedTuple):
    """Anyone can type any name, so contributors look for their own digest."""

    round: int
    name: str
    digest: str


@dataclass(frozen=True, repr=False)
class Setup:
    """A circuit's keys, with the transcript of how they were made."""

    key: ProvingKey
    transcript: Transcript

    @classmethod
    def create(cls, r1cs: R1CS, name: str, track: Track = quietly) -> Self:
        """Keys that are ready to use, for those who trust their one maker."""
        name, secret, circuit = name.strip(), Trapdoor.random(), _digest(r1cs)
        first = Round().extended(circuit, name, [secret.tau, secret.alpha, secret.beta])
        second = Round().extended(first.receipts(circuit)[-1], name, [secret.delta])
        powers = pack_powers(secret.powers(r1cs.domain_size, track))
        return cls(secret.proving_key(r1cs, track), Transcript(circuit, first, second, powers))

    def contribute(self, r1cs: R1CS, name: str, track: Track = quietly) -> "Setup":
        """Check the setup, and mix in fresh secrets so that this contributor can trust the result.

        A new name joins round one, which restarts round two. A known name joins round two.
        """
        name, secret = name.strip(), Trapdoor.random()
        powers = self._checked_powers(r1cs, track)
        key, record = self.key, self.transcript
        if name.casefold() not in {known.name.casefold() for known in record.first.contributions}:
            secrets = [secret.tau, secret.alpha, secret.beta]
            first = record.first.extended(record.circuit, name, secrets)
            powers = secret.mixed_into(powers, track)
            key = key_from_powers(r1cs, powers, track)
            record = Transcript(record.circuit, first, Round(), pack_powers(powers))
        second = record.second.extended(record.second_origin, name, [secret.delta])
        record = msgspec.structs.replace(record, second=second)
        return Setup(with_delta(key, secret.delta, track), record)

    def check(self, r1cs: R1CS, track: Track = quietly) -> None:
        """Raise `Malformed` unless the keys follow from this circuit and every contribution.

        Proofs made with a key that passes reveal nothing, whoever made it.
        """
        self._checked_powers(r1cs, track)

    @property
    def receipts(self) -> list[Receipt]:
        record = self.transcript
        rounds = ((1, record.first, record.circuit), (2, record.second, record.second_origin))
        return [
            Receipt(number, contribution.name, digest.hex())
            for number, held, origin in rounds
            for contribution, digest in zip(
                held.contributions, held.receipts(origin)[1:], strict=True
            )
        ]

    def save(self, folder: Path) -> None:
        """Write a new folder, whole or not at all."""
        require_unused(folder)
        key, transcript = self.key, msgspec.msgpack.encode(self.transcript)
        contents = (key.to_bytes(), key.verifying_key.to_bytes(), transcript)
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch, "draft")
                draft.mkdir()
                for file, content in zip(_FILES, contents, strict=True):
                    (draft / file).write_bytes(content)
                draft.rename(folder)
        except OSError as error:
            raise StorageError(f"cannot write {folder}: {error.strerror}") from error

    @classmethod
    def load(cls, folder: Path) -> Self:
        proving, verifying, transcript = (read_file(folder / file) for file in _FILES)
        key = ProvingKey.from_bytes(proving)
        if key.verifying_key.to_bytes() != verifying:
            raise Malformed(f"the verifying key in {folder} does not belong to its proving key")
        return cls(key, decode_file(transcript, Transcript, "setup transcript"))

    def _checked_powers(self, r1cs: R1CS, track: Track) -> Powers:
        record = self.transcript
        if record.circuit != _digest(r1cs):
            raise Malformed("the setup was made for another circuit, or this one has changed since")
        powers = record.unpack_powers(track)
        check_powers(powers, r1cs.domain_size, track)
        record.first.check(record.circuit, [powers.tau[1], powers.alpha[0], powers.beta[0]])
        record.second.check(record.second_origin, [self.key.delta])
        check_key(self.key, r1cs, powers, track)
        return powers


def require_unused(folder: Path) -> None:
    if folder.exists():
        raise UsageError(
            f"{folder} already exists; name a new folder, since nothing is overwritten"
        )


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error


def _digest(r1cs: R1CS) -> bytes:
    return sha256(write_r1cs(r1cs)).digest()
