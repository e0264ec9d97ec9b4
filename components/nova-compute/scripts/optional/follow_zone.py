"""Usage: follow_zone.py LABEL. Keeps the value of one of the Node's labels in a file, for nova, which has no token."""

import http.client
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import kube
from pod import NotReady, log, set_status, start, write_file

ZONE = Path("/zone/name")
WATCH_SECONDS = 600


def labels_as_they_change() -> Iterator[dict[str, str]]:
    """Begins with the present ones, and ends when the server closes the watch."""
    # resourceVersion=0 lets the API server begin from its cache.
    own = f"metadata.name={os.environ['NODE_NAME']}"
    query = {"watch": 1, "fieldSelector": own, "resourceVersion": 0, "timeoutSeconds": WATCH_SECONDS}
    headers = {
        "Authorization": f"Bearer {(kube.ACCOUNT / 'token').read_text()}",
        "Accept": "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
    }
    connection = http.client.HTTPSConnection(
        os.environ["KUBERNETES_SERVICE_HOST"],
        int(os.environ["KUBERNETES_SERVICE_PORT"]),
        timeout=WATCH_SECONDS + 30,
        context=kube.trust(),
    )
    try:
        connection.request("GET", f"/api/v1/nodes?{urlencode(query)}", headers=headers)
        response = connection.getresponse()
        if response.status != 200:
            raise NotReady(f"the Kubernetes API refused to watch this node: {response.read().decode()}")
        for event in map(json.loads, response):
            if event["type"] == "ERROR":
                raise NotReady(f"the Kubernetes API ended the watch of this node: {event['object'].get('message')}")
            if event["type"] in ("ADDED", "MODIFIED"):
                yield event["object"]["metadata"].get("labels", {})
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise NotReady(f"the Kubernetes API cannot be reached: {error}") from None
    finally:
        connection.close()


def main() -> None:
    label, known = sys.argv[1], None
    while True:
        try:
            for labels in labels_as_they_change():
                set_status("")
                if (zone := labels.get(label, "")) != known:
                    write_file(ZONE, zone)
                    log(f"{label} is {zone or 'not set'}")
                    known = zone
        except NotReady as reason:
            set_status(str(reason), fault="remote")
        time.sleep(5)


if __name__ == "__main__":
    start(main)
