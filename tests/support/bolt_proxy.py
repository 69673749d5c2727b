"""A TCP proxy on the loopback address, which puts network faults in front of a real Neo4j."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

COMMIT_MESSAGE = b"\x00\x02\xb0\x12\x00\x00"


class BoltProxy(socketserver.ThreadingTCPServer):
    def __init__(self, upstream_port, tls_context=None):
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        self.upstream_port = upstream_port
        self.tls_context = tls_context
        self.port = self.server_address[1]
        self.connections_to_refuse = 0
        self.drops_commit_replies = False
        self.commit_count = 0
        self.generation = 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close_connections(self):
        self.generation += 1

    def server_close(self):
        self.shutdown()
        self.close_connections()
        super().server_close()


class ProxyHandler(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        if proxy.connections_to_refuse:
            proxy.connections_to_refuse -= 1
            return
        with suppress(OSError):
            client = self.request
            if proxy.tls_context:
                client = proxy.tls_context.wrap_socket(client, server_side=True)
            with client, socket.create_connection(("127.0.0.1", proxy.upstream_port)) as upstream:
                self.forward_bytes(client, upstream)

    def forward_bytes(self, client, upstream):
        """With `drops_commit_replies`, every other commit succeeds without the client knowing."""
        proxy = self.server
        generation = proxy.generation
        while generation == proxy.generation:
            for source in select.select([client, upstream], [], [], 0.02)[0]:
                data = source.recv(1 << 16)
                if not data or generation != proxy.generation:
                    return
                (upstream if source is client else client).sendall(data)
                if proxy.drops_commit_replies and source is client and data == COMMIT_MESSAGE:
                    proxy.commit_count += 1
                    if proxy.commit_count % 2:
                        upstream.recv(1 << 16)
                        return
