"""The result of a search: subnetworks as parallel arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netmark.kernels.arrays import FloatArray, IntArray, compute_offsets

type AttributeArray = NDArray[np.number | np.bool_]


@dataclass(frozen=True, eq=False)
class SubnetworkSet:
    """Subnetwork i has the genes `members[offsets[i]:offsets[i + 1]]`, its seed first."""

    members: IntArray
    offsets: IntArray
    target: IntArray  # the class that it marks, or ALL_CLASSES
    direction: IntArray  # +1 up, -1 down, 0 neither
    score: FloatArray
    f_statistic: FloatArray  # the one-way F of the activity, which orders equal scores
    attributes: dict[str, AttributeArray] = field(default_factory=dict)  # stored as properties

    @classmethod
    def from_target(
        cls,
        members: IntArray,
        offsets: IntArray,
        target: int,
        direction: int,
        score: FloatArray,
        f_statistic: FloatArray,
        attributes: Mapping[str, ArrayLike] = frozendict(),
    ) -> Self:
        """Create subnetworks that share one target and one direction."""
        count = len(score)
        columns = {name: np.broadcast_to(values, count) for name, values in attributes.items()}
        targets = np.full(count, target)
        directions = np.full(count, direction)
        return cls(members, offsets, targets, directions, score, f_statistic, columns)

    @classmethod
    def concatenate_sets(cls, sets: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([item.members for item in sets]),
            compute_offsets(np.concatenate([item.sizes for item in sets])),
            np.concatenate([item.target for item in sets]),
            np.concatenate([item.direction for item in sets]),
            np.concatenate([item.score for item in sets]),
            np.concatenate([item.f_statistic for item in sets]),
            {
                name: np.concatenate([item.attributes[name] for item in sets])
                for name in sets[0].attributes
            },
        )

    def __len__(self) -> int:
        return len(self.score)

    @property
    def sizes(self) -> IntArray:
        return np.diff(self.offsets)

    def get_members(self, index: int) -> IntArray:
        return self.members[self.offsets[index] : self.offsets[index + 1]]

    def add_attributes(self, attributes: Mapping[str, AttributeArray]) -> Self:
        """Return a copy with further attributes."""
        return replace(self, attributes={**self.attributes, **attributes})

    def select_indices(self, indices: IntArray) -> Self:
        sizes = self.sizes[indices]
        offsets = compute_offsets(sizes)
        shifts = np.repeat(self.offsets[indices] - offsets[:-1], sizes)
        return type(self)(
            self.members[shifts + np.arange(offsets[-1])],
            offsets,
            self.target[indices],
            self.direction[indices],
            self.score[indices],
            self.f_statistic[indices],
            {name: values[indices] for name, values in self.attributes.items()},
        )
