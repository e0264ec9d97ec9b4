"""Takes libvirtd's TLS port in a pod that starts while older hypervisors remain, and admits them until they have gone.

libvirtd reads tls_allowed_dn_list only at its start, so it could not shut them out later without a restart.
"""

import asyncio
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import closing, suppress

import older_nodes
from identity import API, LIBVIRTD_UNIT
from pod import NotReady, log

PORT = 16514
LIBVIRTD = "/run/libvirt/libvirt-sock"
# What strangers can make the pod hold.
MOST_HANDSHAKES, HANDSHAKE_SECONDS = 100, 10
# libvirt's client waits for this byte, by which a server says that it accepts the certificate.
ACCEPTED = b"\1"


def listen(address: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return socket.create_server((address, PORT), family=family, backlog=1000)
    except OSError as error:
        raise NotReady(f"port {PORT} of {address} cannot be opened: {error.strerror}") from None


def serve_in_background(listener: socket.socket) -> None:
    threading.Thread(target=asyncio.run, args=[serve(listener)], daemon=True).start()


async def serve(listener: socket.socket) -> None:
    listener.setblocking(False)
    handshakes = asyncio.Semaphore(MOST_HANDSHAKES)
    clients: set[asyncio.Task[None]] = set()  # the loop keeps no task alive
    while True:
        await handshakes.acquire()
        try:
            connection, _ = await asyncio.get_running_loop().sock_accept(listener)
        except OSError:  # the client has left, or the node is short of files
            handshakes.release()
            await asyncio.sleep(0.1)
        else:
            client = asyncio.create_task(_attend(connection, handshakes))
            clients.add(client)
            client.add_done_callback(clients.discard)


def _context() -> ssl.SSLContext:
    """Made for each client, so a renewal needs no reload."""
    generation = API.current.resolve()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.verify_mode = ssl.CERT_REQUIRED
    # As for libvirtd, a CA in the file is trusted even if it is no root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    # libvirt's client would take a ticket for a failed read.
    context.num_tickets = 0
    context.load_cert_chain(generation / "cert.pem", generation / "key.pem")
    context.load_verify_locations(generation / "ca.pem")
    return context


async def _shake_hands(connection: socket.socket) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    transport, _ = await loop.connect_accepted_socket(
        lambda: protocol, connection, ssl=_context(), ssl_handshake_timeout=HANDSHAKE_SECONDS
    )
    return reader, asyncio.StreamWriter(transport, protocol, reader, loop)


async def _attend(connection: socket.socket, handshakes: asyncio.Semaphore) -> None:
    try:
        from_client, to_client = await _shake_hands(connection)
    except OSError:
        connection.close()
        return
    finally:
        handshakes.release()
    subject = to_client.get_extra_info("peercert")["subject"]

    def is_admitted() -> bool:
        return subject[:1] == ((("organizationalUnitName", LIBVIRTD_UNIT),),) or bool(older_nodes.remaining())

    with closing(to_client), suppress(OSError):  # libvirtd is not up yet
        if not is_admitted():
            log(f"Refused a client of libvirt's API, whose certificate is not a libvirtd's: {subject}")
            return
        from_libvirtd, to_libvirtd = await asyncio.open_unix_connection(LIBVIRTD)
        to_client.write(ACCEPTED)
        await asyncio.gather(_copy(from_client, to_libvirtd, is_admitted), _copy(from_libvirtd, to_client, is_admitted))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_admitted: Callable[[], bool]) -> None:
    """Asks again for each piece, so a connection that was opened in time gives no lasting way in."""
    with closing(writer), suppress(OSError):
        while (piece := await reader.read(2**16)) and is_admitted():
            writer.write(piece)
            await writer.drain()
