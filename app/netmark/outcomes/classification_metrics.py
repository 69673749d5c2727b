"""Metrics of held-out class probabilities, with bootstrap intervals.

Each statistic is computed for every row of the bootstrap weights. All models share those weights,
so the intervals of their differences are paired.
"""

from collections.abc import Sequence

import numpy as np
lazy from sklearn.metrics import roc_curve

from netmark.kernels.arrays import FloatArray, IntArray
from netmark.outcomes.base import HeldOutPredictions
from netmark.outcomes.design import Design, compute_batch_shares
from netmark.outcomes.resampling import compute_interval, count_groups, draw_bootstrap_weights
from netmark.results import ClassMetrics, Metrics

ROC_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


class ClassificationScorer:
    def __init__(
        self, labels: IntArray, class_names: Sequence[str], design: Design, rng: np.random.Generator
    ) -> None:
        self.class_names = class_names
        self.class_masks = labels == np.arange(len(class_names))[:, None]
        self.group_counts = count_groups(labels, design)
        self.batch_shares = compute_batch_shares(labels, design)
        self.bootstrap_weights = draw_bootstrap_weights(labels, design, rng)
        # These give a class and the rest the same mix of batches, so batch effects cannot score.
        self.batch_weights = np.abs(self.class_masks - self.batch_shares.T)

    def score_models(
        self, predictions: HeldOutPredictions, reference_model: str
    ) -> dict[str, Metrics]:
        reference = predictions.values[reference_model]
        aucs = {
            name: self._compute_auc(probabilities, predictions.folds)
            for name, probabilities in predictions.values.items()
        }
        metrics = {}
        for name, probabilities in predictions.values.items():
            metrics[name] = self._score_model(probabilities, aucs[name])
            if name != reference_model:
                differences = aucs[reference_model] - aucs[name]
                metrics[name]["difference"] = float(differences[0])
                metrics[name]["difference_interval"] = compute_interval(differences)
        return metrics | {"chance": self._score_chance(reference)}

    def _compute_auc(self, probabilities: FloatArray, folds: IntArray) -> FloatArray:
        """Return the mean one-vs-all AUC. Only samples of one fold share a model and are paired."""
        per_class_auc = []
        for class_index, is_case in enumerate(self.class_masks):
            concordance, pair_count = np.zeros((2, is_case.sum(), (~is_case).sum()), np.float32)
            for scores, fold in zip(probabilities[..., class_index], folds, strict=True):
                is_same_fold = fold[is_case, None] == fold[~is_case]
                signs = np.sign(scores[is_case, None] - scores[~is_case])
                concordance += is_same_fold * (1 + signs) / 2
                pair_count += is_same_fold
            weights = self.bootstrap_weights * self.batch_weights[class_index]
            concordant_pairs = ((weights[:, is_case] @ concordance) * weights[:, ~is_case]).sum(1)
            all_pairs = ((weights[:, is_case] @ pair_count) * weights[:, ~is_case]).sum(1)
            per_class_auc.append(_compute_ratio(concordant_pairs, all_pairs))
        return np.asarray(np.mean(per_class_auc, axis=0))

    def _score_model(self, probabilities: FloatArray, auc: FloatArray) -> Metrics:
        predicted = _compute_predicted_shares(probabilities)
        rows = [self.bootstrap_weights[:, mask] @ predicted[mask] for mask in self.class_masks]
        tables = np.stack(rows, axis=1)  # resamples x true classes x predicted classes
        correct = tables.diagonal(0, 1, 2)
        sizes = tables.sum(axis=2)
        recall = _compute_ratio(correct, sizes)
        precision = np.nan_to_num(_compute_ratio(correct, tables.sum(axis=1)))
        balanced_accuracy = recall.mean(axis=1)
        weighted_precision = (precision * (sizes / sizes.sum(axis=1, keepdims=True))).sum(axis=1)
        weighted_recall = correct.sum(axis=1) / sizes.sum(axis=1)
        group_count = int(self.group_counts.sum())
        return {
            "auc": float(auc[0]),
            "auc_interval": compute_interval(auc, int(self.group_counts.min())),
            "balanced_accuracy": float(balanced_accuracy[0]),
            "balanced_accuracy_interval": compute_interval(balanced_accuracy, group_count),
            "weighted_precision": float(weighted_precision[0]),
            "weighted_precision_interval": compute_interval(weighted_precision, group_count),
            "weighted_recall": float(weighted_recall[0]),
            "weighted_recall_interval": compute_interval(weighted_recall, group_count),
            "per_class": [
                self._score_class(index, precision[:, index], recall[:, index])
                for index in range(len(self.class_names))
            ],
            "contingency": tables[0].round(6).tolist(),
            "roc": {
                name: self._compute_roc(probabilities[..., index], index)
                for index, name in enumerate(self.class_names)
            },
        }

    def _score_class(self, index: int, precision: FloatArray, recall: FloatArray) -> ClassMetrics:
        return {
            "class": self.class_names[index],
            "samples": int(self.class_masks[index].sum()),
            "precision": float(precision[0]),
            "precision_interval": compute_interval(precision, self.group_counts[index]),
            "recall": float(recall[0]),
            "recall_interval": compute_interval(recall, self.group_counts[index]),
        }

    def _score_chance(self, probabilities: FloatArray) -> Metrics:
        """Return the metrics of the same predictions under labels permuted within batches."""
        expected_correct = (self.batch_shares * _compute_predicted_shares(probabilities)).sum(0)
        recall = expected_correct / self.class_masks.sum(axis=1)
        return {"auc": 0.5, "balanced_accuracy": round(float(recall.mean()), 12)}

    def _compute_roc(self, scores: FloatArray, class_index: int) -> list[float]:
        """Return the sensitivity at ROC_FALSE_POSITIVE_RATES, pooling all folds and repeats."""
        is_case = np.tile(self.class_masks[class_index], len(scores))
        weights = np.tile(self.batch_weights[class_index], len(scores))
        false_rates, true_rates, _ = roc_curve(is_case, scores.ravel(), sample_weight=weights)
        return list(np.interp(ROC_FALSE_POSITIVE_RATES, false_rates, true_rates).round(4).tolist())


def _compute_predicted_shares(probabilities: FloatArray) -> FloatArray:
    """Return samples x classes: the share of repeats that predict the class; ties are split."""
    is_best = probabilities == probabilities.max(axis=2, keepdims=True)
    return np.asarray((is_best / is_best.sum(axis=2, keepdims=True)).mean(axis=0))


def _compute_ratio(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    undefined = np.full(numerator.shape, np.nan)
    return np.asarray(np.divide(numerator, denominator, out=undefined, where=denominator > 0))
