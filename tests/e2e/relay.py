"""A loopback TCP relay that can fail as networks do."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    """Carries connections to one loopback port. As an HTTP proxy, it notes what was asked for."""

    def __init__(self, target_port, http_proxy=False):
        self._target = ("127.0.0.1", target_port)
        self._http_proxy = http_proxy
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._silenced_below = 0
        self.port = self._listener.getsockname()[1]
        self.partitioned = False
        self.connections = 0
        self.requests = []  # Each whole, with its headers.
        threading.Thread(target=self._accept, daemon=True).start()

    def silence_open_connections(self):
        """Swallows their bytes without closing them, as a router that has forgotten them does."""
        self._silenced_below = self.connections

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.partitioned = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                number = self.connections
                self.connections += 1
                threading.Thread(target=self._carry, args=(client, number), daemon=True).start()

    def _carry(self, client, number):
        with suppress(OSError), client, socket.create_connection(self._target) as server:
            if self._http_proxy:
                self.requests.append(client.recv(4096).decode())
                client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
            while not self.partitioned:
                for source in select.select([client, server], [], [], 0.1)[0]:
                    data = source.recv(65536)
                    if not data:
                        return
                    if number >= self._silenced_below:
                        (server if source is client else client).sendall(data)
