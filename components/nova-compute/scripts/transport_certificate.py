"""The client certificate that nova shows RabbitMQ."""

import re
import ssl
from pathlib import Path

from nova_settings import settings
from pod import NotReady, log

FILES = Path("/transport-certificate")
TRANSPORT = Path("/credentials/controlPlane.transportUrl")
SETTING = "controlPlane.transportCertificate"


def is_usable() -> None:
    """Without it the broker ends each handshake, and nova only tries again."""
    secret = settings()["transportCertificate"]
    if not secret:
        # No reason to stop: the charts name a certificate also for a broker that does not ask for one.
        if re.search(r"^ssl_cert_file *= *\S", TRANSPORT.read_text(), re.MULTILINE):
            log(f"The control plane's nova.conf names a client certificate. If RabbitMQ demands one, set {SETTING}")
        return
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(FILES / "tls.crt", FILES / "tls.key", password="")
    except OSError:
        raise NotReady(f"{SETTING} needs a certificate and its key as tls.crt and tls.key of Secret {secret}") from None
