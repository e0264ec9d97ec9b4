"""Usage: copy_transport.py NAMESPACE SOURCE COPY KEY... Runs in the Deployment compute-transport, on no hypervisor.

It keeps RabbitMQ's URL and the queue options, and nothing else of the nova.conf in each KEY, in a Secret of their own.
"""

import base64
import sys
import time
from pathlib import Path

import kube
import transport
from pod import NotReady, log, set_status, start

READY = Path("/dev/shm/copied")
ROUND_SECONDS = 5
# transport_certificate.py looks for it.
CERTIFICATE = (transport.RABBIT, "ssl_cert_file")


def extract(text: str, origin: str) -> str:
    if text.startswith("rabbit://"):
        return text.splitlines()[0]
    options = transport.as_written(text)
    if not options.get(transport.URL):
        raise NotReady(f"{origin} is missing, or no nova.conf with a transport_url; correct controlPlane.transportUrl")
    kept = [key for key in sorted(options) if key in (transport.URL, CERTIFICATE) or transport.is_about_queues(key)]
    return "".join(f"[{section}]\n{option} = {options[section, option]}\n" for section, option in kept)


def copy(namespace: str, source: str, target: str, *keys: str) -> None:
    """Writes only what differs, since a write makes nova's pods outdated."""
    whole = kube.call("GET", "api/v1", f"secrets/{source}", namespace=namespace).get("data", {})
    data = {}
    for key in keys:
        text = base64.b64decode(whole.get(key, "")).decode(errors="replace")
        data[key] = base64.b64encode(extract(text, f'key "{key}" of Secret {source}').encode()).decode()
    secret = kube.call("GET", "api/v1", f"secrets/{target}", namespace=namespace)
    if secret.get("data") != data:
        kube.call("PUT", "api/v1", f"secrets/{target}", {**secret, "data": data}, namespace, fieldManager=target)
        log(f"Secret {target} has what Secret {source} now says")


def main() -> None:
    while True:
        try:
            copy(*sys.argv[1:])
        except NotReady as reason:  # the last copy stays
            READY.unlink(missing_ok=True)
            set_status(str(reason))
        else:
            READY.touch()
            set_status("")
        time.sleep(ROUND_SECONDS)


if __name__ == "__main__":
    start(main)
