"""TLS 1.3 with no I/O, to a host known by its certificate's fingerprint alone."""

import ssl
from datetime import UTC, datetime
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from channelkit.transport.invitation import FINGERPRINT_BYTES

_RECORD_BYTES: Final = 16 * 1024


class Tls:
    """One end of a connection. Its errors are OSErrors."""

    def __init__(self, context: ssl.SSLContext, *, server_side: bool) -> None:
        self.ready = False
        self.closed = False
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_side)

    def decrypt(self, data: bytes) -> tuple[bytes, bytes]:
        """Gives the plain bytes that are now whole, and what TLS itself has to send back."""
        self._incoming.write(data)
        records = []
        try:
            if not self.ready:
                self._session.do_handshake()
                self.ready = True
            while self._incoming.pending:
                if not (record := self._session.read(_RECORD_BYTES)):
                    self.closed = True
                    break
                records.append(record)
        except ssl.SSLWantReadError:
            pass
        return b"".join(records), self._outgoing.read()

    def encrypt(self, plain: bytes) -> bytes:
        self._session.write(plain)
        return self._outgoing.read()

    def peer_fingerprint(self) -> bytes:
        return _fingerprint(self._session.getpeercert(binary_form=True) or b"")


class Identity:
    """A host's key and self-signed certificate, made for one invitation."""

    def __init__(self, pem: str | None = None) -> None:
        self.pem = pem or _new_pem()
        certificate = self.pem[self.pem.index(ssl.PEM_HEADER) :]
        self.fingerprint = _fingerprint(ssl.PEM_cert_to_DER_cert(certificate))

    def tls(self) -> Tls:
        return Tls(self._context, server_side=True)

    @cached_property
    def _context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.num_tickets = 0
        with TemporaryDirectory() as private:  # `ssl` reads keys from files only
            path = Path(private, "identity.pem")
            path.write_text(self.pem)
            context.load_cert_chain(path)
        return context


def guest_tls() -> Tls:
    """Compare `peer_fingerprint` with the invitation's before anything is sent."""
    return Tls(_guest_context(), server_side=False)


@cache
def _guest_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    # The fingerprint takes the place of a certificate authority.
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _fingerprint(certificate: bytes) -> bytes:
    return sha256(certificate).digest()[:FINGERPRINT_BYTES]


def _new_pem() -> str:
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.generate()
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "channelkit")])
    valid = (datetime(2020, 1, 1, tzinfo=UTC), datetime(2120, 1, 1, tzinfo=UTC))
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid).sign(key, None)
    private = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    return (private + certificate.public_bytes(forms.Encoding.PEM)).decode()
