"""Mutual information between a binned activity and class labels, as PinnacleZ defines it.

A greedy search scores many sums of rows. `score_candidates` bins them in 32-bit fixed point, and
repeats a sum in float64 only if rounding could change a bin, so its results are exact.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from netmark.kernels.arrays import Bitsets, FloatArray, IntArray
from netmark.kernels.bitsets import count_words, pack_bits
from netmark.kernels.intrinsics import allocate_aligned, count_values, prefetch_element
from netmark.kernels.jit import inner_kernel, kernel

# The mantissa of a float32 in [16, 32) is 4 bits of its integer part, then 19 bits of its fraction.
_FRACTION_BITS = 19
_INT32_PER_CACHE_LINE = 16


class Histogram(NamedTuple):
    """The constants and the work buffers for one labeling of the samples; not thread-safe."""

    class_sets: Bitsets  # classes x words
    word_ranges: IntArray  # classes x (start, end): the words that contain the class's samples
    counts: IntArray  # classes x 16; zero between calls
    bins: IntArray  # the bin of each sample, in its low 4 bits
    bin_count: int
    xlogx: FloatArray  # k log(k) / n for each count k
    constant_term: float  # the entropy of the labels minus the bias correction

    @classmethod
    def from_labels(cls, labels: IntArray) -> Self:
        sample_count = len(labels)
        word_count = count_words(sample_count)
        class_sizes = np.bincount(labels)
        class_count = len(class_sizes)
        bin_count = min(int(np.log2(sample_count)) + 1, 16)
        xlogx = xlogy(np.arange(sample_count + 1), np.arange(sample_count + 1)) / sample_count
        entropy = xlogx[sample_count] - xlogx[class_sizes].sum()
        bias = (bin_count - 1) * (class_count - 1) / (2 * sample_count)
        class_sets = pack_bits(labels == np.arange(class_count)[:, None])
        starts = (class_sets > 0).argmax(axis=1)
        ends = word_count - (class_sets > 0)[:, ::-1].argmax(axis=1)
        word_ranges = np.column_stack([starts, ends]).astype(np.uint64)
        counts = allocate_aligned(np.int64, class_count, 16)
        bins = allocate_aligned(np.int8, 64 * word_count)
        return cls(class_sets, word_ranges, counts, bins, bin_count, xlogx, entropy - bias)


class FixedPointMatrix(NamedTuple):
    """`z * scale` as int32, with the samples in `sample_order`."""

    values: IntArray
    scale: float
    sample_order: IntArray

    @classmethod
    def from_floats(cls, z: FloatArray, sample_order: IntArray, max_summands: int) -> Self:
        """Choose the scale so that no sum of `max_summands` standardized rows overflows."""
        scale = 2**29 / (max_summands * np.sqrt(z.shape[1]))  # |z| is below sqrt(sample count)
        values = np.empty(z.shape, np.int32)
        _convert_to_fixed_point(z, scale, sample_order, values)
        return cls(values, scale, sample_order)


class CandidateScorer(NamedTuple):
    """The expression matrix at both precisions, each with the histogram for its sample order."""

    z: FloatArray
    histogram: Histogram
    fixed_point: FixedPointMatrix
    fixed_point_histogram: Histogram

    @classmethod
    def from_labels(cls, z: FloatArray, fixed_point: FixedPointMatrix, labels: IntArray) -> Self:
        reordered = Histogram.from_labels(labels[fixed_point.sample_order])
        return cls(z, Histogram.from_labels(labels), fixed_point, reordered)


def compute_mutual_information(activities: FloatArray, labels: IntArray) -> FloatArray:
    """Return the bias-corrected mutual information of each row with `labels`, in nats."""
    return _score_rows(activities, Histogram.from_labels(labels))


@kernel
def _score_rows(activities: FloatArray, histogram: Histogram) -> FloatArray:
    return np.array([score_activity(activity, histogram) for activity in activities])


@inner_kernel
def score_activity(activity: FloatArray, histogram: Histogram) -> float:
    """Return the mutual information of one `activity` with the labels of `histogram`."""
    minimum = activity[0]
    maximum = activity[0]
    for sample in range(len(activity)):
        minimum = min(minimum, activity[sample])
        maximum = max(maximum, activity[sample])
    bins = histogram.bins
    scale, shift = _compute_binning(maximum - minimum, len(activity), histogram.bin_count)
    for sample in range(len(activity)):
        bins[sample] = np.int32((activity[sample] - minimum) * scale + shift)
    return _score_bins(histogram)


@kernel
def _compute_binning(value_range: float, sample_count: int, bin_count: int) -> tuple[float, float]:
    """Return (scale, shift); a bin is floor((value - minimum) * scale + shift)."""
    shift = bin_count / (2 * sample_count) + 1e-9  # a margin, and a tie rule for values on an edge
    return bin_count * (sample_count - 1) / max(sample_count * value_range, 1e-30), shift


@inner_kernel
def _score_bins(histogram: Histogram) -> float:
    information = histogram.constant_term
    counts = histogram.counts
    for label in range(len(counts)):
        for word in range(histogram.word_ranges[label, 0], histogram.word_ranges[label, 1]):
            mask = histogram.class_sets[label, word]
            count_values(histogram.bins, np.int64(word), mask, counts, label)
    for bin_index in range(histogram.bin_count):
        bin_size = 0
        joint_term = 0.0
        for label in range(len(counts)):
            bin_size += counts[label, bin_index]
            joint_term += histogram.xlogx[np.uint64(counts[label, bin_index])]
            counts[label, bin_index] = 0
        information += joint_term - histogram.xlogx[np.uint64(bin_size)]
    return max(information, 0.0)


@kernel
def score_candidates(genes: IntArray, activity: FloatArray, scorer: CandidateScorer) -> FloatArray:
    """Return the mutual information of `activity` plus the row of each of `genes`."""
    scores = np.empty(len(genes))
    fixed_activity = np.empty(len(activity), np.int32)
    values, scale, sample_order = scorer.fixed_point
    _convert_to_fixed_point(activity[None], scale, sample_order, fixed_activity[None])
    _score_in_fixed_point(genes, fixed_activity, values, scorer.fixed_point_histogram, scores)
    for index in np.flatnonzero(scores < 0):
        scores[index] = score_activity(activity + scorer.z[genes[index]], scorer.histogram)
    return scores


@kernel
def _convert_to_fixed_point(
    z: FloatArray, scale: float, sample_order: IntArray, output: IntArray
) -> None:
    for gene in range(len(z)):
        for column in range(len(sample_order)):
            output[gene, column] = np.rint(z[gene, np.uint64(sample_order[column])] * scale)


@inner_kernel
def _score_in_fixed_point(
    genes: IntArray, activity: IntArray, z: IntArray, histogram: Histogram, scores: FloatArray
) -> None:
    """Fill `scores`, with -1 where rounding could have changed a bin."""
    for index in range(len(genes)):
        # Prefetch the next row in two halves: a whole row at once would stall the processor.
        next_start = genes[min(index + 1, len(genes) - 1)] * len(activity)
        next_middle = next_start + len(activity) // 2
        for element in range(next_start, next_middle, _INT32_PER_CACHE_LINE):
            prefetch_element(z, element)
        is_exact = _bin_in_fixed_point(activity, z, np.uint64(genes[index]), histogram)
        for element in range(next_middle, next_start + len(activity), _INT32_PER_CACHE_LINE):
            prefetch_element(z, element)
        scores[index] = _score_bins(histogram) if is_exact else -1.0


@inner_kernel
def _bin_in_fixed_point(
    activity: IntArray, z: IntArray, gene: np.uint64, histogram: Histogram
) -> bool:
    """Bin `activity + z[gene]`; return whether no sample is within the error bound of an edge.

    Each sample is mapped to the float32 16 + bin coordinate + error bound, whose mantissa contains
    both the bin and the distance above the bin's lower edge.
    """
    minimum = np.int32(activity[0] + z[gene, 0])
    maximum = minimum
    for sample in range(len(activity)):
        value = np.int32(activity[sample] + z[gene, sample])
        minimum = min(minimum, value)
        maximum = max(maximum, value)
    scale, shift = _compute_binning(float(maximum - minimum), len(activity), histogram.bin_count)
    # In bin widths: the rounding to fixed point, of the float32 product, and of the float32 sum.
    error_bound = min(4 * scale + 1.2e-7 * histogram.bin_count + 3e-6, 1.0)
    factor = np.float32(scale)
    offset = np.float32(16 + shift + error_bound - minimum * scale)
    min_fraction = np.int32(2**_FRACTION_BITS)
    for sample in range(len(activity)):
        value = np.int32(activity[sample] + z[gene, sample])
        bits = np.float32(np.float32(value) * factor + offset).view(np.int32)
        histogram.bins[sample] = bits >> _FRACTION_BITS
        min_fraction = min(min_fraction, np.int32(bits & (2**_FRACTION_BITS - 1)))
    return bool(min_fraction > 2 * error_bound * 2**_FRACTION_BITS)
