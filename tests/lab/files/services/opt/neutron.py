"""Stands in for Neutron, which nova asks for ports even when a server has no network.

Every collection is empty. Anything but GET gets 501, so a call that needs a real Neutron shows in the log.
"""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Empty(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        collection = urlsplit(self.path).path.rsplit("/", 1)[-1].replace("-", "_")
        body = json.dumps({collection: []}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("", 9696), Empty).serve_forever()
