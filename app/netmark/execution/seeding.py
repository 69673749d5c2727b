"""Random generators that depend on a task's identity, not on where or when it runs."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """The purposes of random numbers. Changing a value changes every result that it seeds."""

    LABELS = 1
    ROWS = 2
    FOLDS = 3
    BOOTSTRAP = 5
    REWIRING = 6
    RANDOM_SETS = 7


def create_generator(seed: int, stream: Stream, index: int = 0) -> np.random.Generator:
    return np.random.default_rng([seed, stream, index])
