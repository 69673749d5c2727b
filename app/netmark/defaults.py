"""Default values that both the signatures of `Store` and the option models use."""

DEFAULT_TOP = 50
DEFAULT_MAX_OVERLAP = 0.5
DEFAULT_PERMUTATIONS = 100
DEFAULT_ACTIVE_PERMUTATIONS = 999
DEFAULT_SEED = 0
DEFAULT_MAX_Q = 0.05
