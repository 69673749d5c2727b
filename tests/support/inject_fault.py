"""Run a command, and send a real signal at an exact point inside one of its write transactions.

    python -m tests.support.inject_fault FAULT QUERY_NAME[:NUMBER] ARGUMENT...

The signal follows execution NUMBER of QUERY_NAME, by default the first, before its transaction
commits.
"""

import itertools
import signal
import sys
from pathlib import Path

from netmark.cli import main
from netmark.graph.connection import Transaction
from netmark.server import backup
from netmark.server.local import Server
from netmark.server.process import find_server_processes

MARKER = "Injecting the fault"
RESTORE_POINT = "restore"  # after the backup is loaded, before it replaces the store
REPORT_POINT = "report"  # after half of an HTML file is written
SIGNAL_NAMES = {"kill": "SIGKILL", "interrupt": "SIGINT"}


def send_signal(fault):
    print(MARKER, file=sys.stderr, flush=True)
    if fault == "kill_server":
        (server,) = find_server_processes(Server().directory)
        server.process.kill()
    else:
        signal.raise_signal(signal.Signals[SIGNAL_NAMES[fault]])


def run_with_fault(fault, point, *arguments):
    run_query = Transaction.run_query
    write_bytes = Path.write_bytes
    point, _, number = point.partition(":")
    execution_numbers = itertools.count(1)

    def run_query_then_signal(transaction, query_name, /, **parameters):
        rows = run_query(transaction, query_name, **parameters)
        if query_name == point and next(execution_numbers) == int(number or 1):
            Transaction.run_query = run_query
            send_signal(fault)
        return rows

    def write_half_then_signal(path, content):
        if path.suffix == ".html":
            write_bytes(path, content[: len(content) // 2])
            send_signal(fault)
        return write_bytes(path, content)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    Transaction.run_query = run_query_then_signal
    if point == RESTORE_POINT:
        backup.record_neo4j_version = lambda _: send_signal(fault)
    if point == REPORT_POINT:
        Path.write_bytes = write_half_then_signal
    main(list(arguments))


if __name__ == "__main__":
    run_with_fault(*sys.argv[1:])
