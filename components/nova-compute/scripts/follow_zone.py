"""Usage: follow_zone.py LABEL. Keeps the value of one of the Node's labels in a file, for nova."""

import os
import sys
import time
from pathlib import Path

import kube_watch
from pod import NotReady, log, set_status, start, write_file

ZONE = Path("/zone/name")
METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


def main() -> None:
    label, known = sys.argv[1], None
    # resourceVersion=0 lets the API server begin from its cache, with the Node as it is.
    query = {"fieldSelector": f"metadata.name={os.environ['NODE_NAME']}", "resourceVersion": "0"}
    while True:
        try:
            for event in kube_watch.events("/api/v1/nodes", "this node", 600, METADATA, **query):
                set_status("")
                zone = event["object"]["metadata"].get("labels", {}).get(label, "")
                if event["type"] != "DELETED" and zone != known:
                    write_file(ZONE, zone)
                    log(f"{label} is {zone or 'not set'}")
                    known = zone
        except NotReady as reason:
            set_status(str(reason), fault="remote")
        time.sleep(5)


if __name__ == "__main__":
    start(main)
