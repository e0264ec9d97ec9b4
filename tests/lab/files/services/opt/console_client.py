"""Opens a console as noVNC's page does, and prints the name of the desktop that it gets.

Usage: console_client.py URL
"""

import struct
import sys
from urllib.parse import parse_qs, urlsplit

import websocket

page = urlsplit(sys.argv[1])
[path] = parse_qs(page.query)["path"]
connection = websocket.create_connection(f"ws://{page.netloc}/{path}", subprotocols=["binary"], timeout=60)
received = bytearray()


def read(length: int) -> bytes:
    while len(received) < length:
        kind, data = connection.recv_data()
        if kind == websocket.ABNF.OPCODE_CLOSE:
            sys.exit("The proxy closed the connection.")
        received.extend(data)
    taken = bytes(received[:length])
    del received[:length]
    return taken


connection.send_binary(read(12))  # RFB's version.
read(read(1)[0])  # The kinds of security. Towards the browser, the proxy has only "none".
connection.send_binary(b"\x01")
if read(4) != bytes(4):
    sys.exit("The console refused the proxy.")
connection.send_binary(b"\x01")  # Share the desktop.
[name_length] = struct.unpack("!20xI", read(24))
print(read(name_length).decode())
