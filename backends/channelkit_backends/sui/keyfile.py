"""An account's key, from a file."""

from base64 import b64decode, b64encode
from hashlib import blake2b
from pathlib import Path

from pysui.sui.sui_crypto import keypair_from_keystring

from channelkit.errors import UsageError


class AccountKey:
    """The file holds one key: as `sui keytool export` prints it, or as a line of `sui.keystore`."""

    def __init__(self, path: Path) -> None:
        try:
            text = path.read_text("utf-8-sig").strip()
            self._pair = keypair_from_keystring(text)
        except OSError as error:
            raise UsageError(f"cannot read the key file {path}: {error.strerror}") from None
        except ValueError:
            # pysui's message repeats the text, which may be a secret.
            raise UsageError(f"{path} must hold one Sui key, such as suiprivkey1...") from None
        public = self._pair.public_key
        assert public is not None
        self.address = blake2b(public.scheme_and_key(), digest_size=32).digest()

    def sign(self, transaction: bytes) -> bytes:
        return b64decode(self._pair.new_sign_secure(b64encode(transaction).decode()))
