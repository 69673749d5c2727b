"""Run a command, and kill it after it has saved the outputs of some tasks.

python -m tests.support.kill_during_tasks OUTPUT_COUNT ARGUMENT...
"""

import itertools
import signal
import sys

from netmark.cli import main
from netmark.execution.checkpoints import Checkpoint


def run_until_killed(output_count, *arguments):
    save_output = Checkpoint.save_output
    saved_counts = itertools.count(1)

    def save_then_kill(checkpoint, index, output):
        save_output(checkpoint, index, output)
        if next(saved_counts) == int(output_count):
            signal.raise_signal(signal.SIGKILL)

    Checkpoint.save_output = save_then_kill
    main(list(arguments))


if __name__ == "__main__":
    run_until_killed(*sys.argv[1:])
