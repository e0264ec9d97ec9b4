"""Connects to libvirtd or to a guest's console, and prints the server's serial and whether it let the client in.

Usage: tls_client.py libvirt|vnc HOST PORT CA_FILE [FILE_WITH_CERTIFICATE_AND_KEY]

It stops before and after the handshake for as long as /run/hold-before and /run/hold-after exist, and says so in them.
"""

import json
import os
import socket
import ssl
import sys
import time

# The byte by which libvirtd accepts a client, and VNC's "security result: OK".
WELCOMES = {"libvirt": b"\x01", "vnc": bytes(4)}


def negotiate_vencrypt(connection: socket.socket) -> None:
    """Each step reads so many bytes, then answers: RFB's version, VeNCrypt, its version, and X.509 with no password."""
    steps = [(12, b"RFB 003.008\n"), (2, bytes([19])), (2, bytes([0, 2])), (6, (260).to_bytes(4, "big")), (1, b"")]
    for length, answer in steps:
        connection.recv(length, socket.MSG_WAITALL)
        connection.sendall(answer)


def hold(note: str) -> None:
    if os.path.exists(note):
        with open(note, "a") as file:
            print("held", file=file)
    while os.path.exists(note):
        time.sleep(0.1)


def main(protocol: str, host: str, port: str, ca_file: str, identity: str = "") -> None:
    context = ssl.create_default_context(cafile=ca_file)
    if identity:
        context.load_cert_chain(identity)
    connection = socket.create_connection((host, int(port)), timeout=20)
    if protocol == "vnc":
        negotiate_vencrypt(connection)
    hold("/run/hold-before")
    with context.wrap_socket(connection, server_hostname=host) as secured:
        serial = (secured.getpeercert() or {})["serialNumber"]
        try:
            accepted = secured.recv(len(WELCOMES[protocol])) == WELCOMES[protocol]
        except (ssl.SSLError, ConnectionResetError):
            accepted = False
        hold("/run/hold-after")
    print(json.dumps({"serial": serial, "accepted": accepted}))


main(*sys.argv[1:])
