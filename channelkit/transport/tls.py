"""TLS 1.3 over any byte stream, to a host known by its certificate's fingerprint alone."""

import ssl
from datetime import UTC, datetime
from functools import cache, cached_property
from hashlib import sha256
from hmac import compare_digest
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio.abc import ByteStream
from anyio.streams.tls import TLSAttribute, TLSStream

from channelkit.errors import LinkError
from channelkit.transport.invitation import FINGERPRINT_BYTES


class Identity:
    """A host's key and self-signed certificate, made for one invitation."""

    def __init__(self, pem: str | None = None) -> None:
        self.pem = pem or _new_pem()
        certificate = self.pem[self.pem.index(ssl.PEM_HEADER) :]
        self.fingerprint = _fingerprint(ssl.PEM_cert_to_DER_cert(certificate))

    async def accept(self, stream: ByteStream) -> TLSStream:
        return await TLSStream.wrap(
            stream, server_side=True, ssl_context=self._context, standard_compatible=False
        )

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


async def connect_pinned(stream: ByteStream, fingerprint: bytes) -> TLSStream:
    """Raises LinkError, before anything is sent, if another key answers."""
    secure = await TLSStream.wrap(
        stream, server_side=False, ssl_context=_guest_context(), standard_compatible=False
    )
    certificate = secure.extra(TLSAttribute.peer_certificate_binary)
    if not compare_digest(_fingerprint(certificate or b""), fingerprint):
        raise LinkError("whoever answers there is not the host of this invitation")
    return secure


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
