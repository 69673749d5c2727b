"""The driver's errors: which are temporary, and the message with a remedy for each."""

import socket
import ssl
from urllib.parse import urlsplit

from neo4j import exceptions

from netmark.errors import NetmarkError, OptionError, QueryError, ServerError
from netmark.server.local import Server

type DriverFailure = exceptions.DriverError | exceptions.Neo4jError

DEFAULT_BOLT_PORT = 7687
TLS_PROBE_TIMEOUT_SECONDS = 5
UNAVAILABLE_ERRORS = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.ConnectionAcquisitionTimeoutError,
    exceptions.DatabaseUnavailable,
    exceptions.NotALeader,
)


def is_unavailable(error: DriverFailure) -> bool:
    """Return whether the server is unreachable, restarting or electing a leader."""
    return isinstance(error, UNAVAILABLE_ERRORS)


def is_transient(error: DriverFailure) -> bool:
    """Include the errors of a transaction that a server's shutdown interrupts."""
    if isinstance(error, exceptions.ClientError):
        return error.code.endswith((".Terminated", ".LockClientStopped")) or error.is_retryable()
    return isinstance(error, exceptions.Neo4jError) or is_unavailable(error)


def is_deadlock(error: DriverFailure) -> bool:
    return isinstance(error, exceptions.TransientError) and error.code.endswith("DeadlockDetected")


def needs_restart(error: DriverFailure) -> bool:
    """After a failed write to its disk, Neo4j refuses all work until it is restarted."""
    return isinstance(error, exceptions.DatabaseUnavailable) or (
        isinstance(error, exceptions.DatabaseError) and "needs to be restarted" in error.message
    )


def convert_error(error: DriverFailure, uri: str, server: Server | None) -> NetmarkError:
    """Return the error for the user. `server` is the private server, if `uri` is its address."""
    match error:
        case exceptions.AuthError() if server:
            return ServerError(
                f"Neo4j refused the password. Write it to {server.password_file}, or delete that"
                " file and run `Store.stop()` for a new one."
            )
        case exceptions.AuthError():
            return ServerError(
                "Neo4j refused the password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        case exceptions.ConfigurationError():
            return OptionError(f"NEO4J_URI must be like bolt://host:7687 ({error}).")
        case exceptions.DriverError():
            hint = "Repeat the command." if server else _get_connection_hint(uri)
            return ServerError(f"Cannot connect to Neo4j at {urlsplit(uri).netloc}. {hint}")
        case exceptions.ClientError() if error.code.endswith("DatabaseNotFound"):
            return ServerError(f"Neo4j: {error.message} Check NEO4J_DATABASE.")
        case exceptions.ClientError():
            return QueryError(f"Neo4j: {error.message} {_get_query_hint(error)}".strip())
    hint = "Check the server's free disk space and memory, and repeat the command."
    if server and "Memory" in error.code:
        hint = "Set NETMARK_MEMORY to more GB, run `Store.stop()`, and repeat the command."
    return ServerError(f"Neo4j: {error.message} {hint}")


def _get_query_hint(error: exceptions.ClientError) -> str:
    if error.code.endswith("AccessMode"):
        return "Queries are read-only unless you add `write=True`."
    if error.code.endswith("ParameterMissing"):
        return "Give a value for each in `parameters`."
    return ""


def _get_connection_hint(uri: str) -> str:
    """Attempt a TLS handshake, because the driver reports a TLS mismatch as a closed connection."""
    default_hint = "Check NEO4J_URI, and that the server runs."
    parts = urlsplit(uri)
    protocol, _, encryption = parts.scheme.partition("+")
    host = parts.hostname or "localhost"
    try:
        address = (host, parts.port or DEFAULT_BOLT_PORT)
        connection = socket.create_connection(address, TLS_PROBE_TIMEOUT_SECONDS)
    except OSError, ValueError:
        return default_hint
    try:
        with connection:
            ssl.create_default_context().wrap_socket(connection, server_hostname=host).close()
    except ssl.SSLCertVerificationError as error:
        if encryption != "ssc":
            return (
                f"The server uses TLS with a certificate that is not trusted"
                f" ({error.verify_message}). Use {protocol}+s:// with SSL_CERT_FILE set to the"
                f" certificate of its authority, or {protocol}+ssc:// to accept any certificate."
            )
    except OSError:
        if encryption:
            return (
                f"{parts.scheme}:// requires TLS, and the server does not offer it on this port."
                f" Check the port, or use {protocol}:// for an unencrypted connection."
            )
    else:
        if not encryption:
            return f"The server requires TLS. Use {protocol}+s:// in NEO4J_URI."
    return default_hint
