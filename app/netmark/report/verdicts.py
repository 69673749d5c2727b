"""Conclusions in words, the same in the terminal, in the graph and in the report."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from netmark.results import METRIC_NAMES, Effect, Evaluation, Metrics
lazy from netmark.statistics.permutation_tests import (
    SIGNIFICANCE_LEVEL,
    PermutationTestResult,
    TestStatus,
)


class ModelName(NamedTuple):
    title: str
    phrase: str = ""  # for a baseline in a sentence


MODEL_NAMES = frozendict(
    nested=ModelName("Subnetworks, nested"),
    frozen=ModelName("Subnetworks, frozen"),
    refit=ModelName("Subnetworks, refit"),
    top_genes=ModelName("Top single genes", "the same number of top single genes"),
    ridge=ModelName("Ridge on all genes", "ridge regression on all genes"),
    rewired=ModelName("Rewired network", "subnetworks of a rewired network"),
    clinical=ModelName("Covariates alone", "the covariates alone"),
    paper=ModelName("Paper's protocol (optimistic)"),
)
PAPER_PROTOCOL_WARNING = (
    "The paper's protocol selects the subnetworks on all samples, held-out ones included, so its"
    " estimate is optimistic. Report the nested one."
)


def describe_tests(result: PermutationTestResult) -> str:
    level = SIGNIFICANCE_LEVEL
    if not len(result.subnetworks):
        return "No subnetwork was found."
    if result.status is TestStatus.SKIPPED:
        return "Significance was not tested (0 permutations)."
    if result.status is TestStatus.TOO_FEW_ASSIGNMENTS:
        return (
            f"This design cannot reach p = {level}: it has so few label assignments that the"
            f" smallest p is {result.min_p:.2g}. More samples or groups are needed."
        )
    count = len(result.best_null_scores["labels"] or result.best_null_scores["rows"])
    if result.status is TestStatus.NETWORK_ONLY:
        specific_count = result.subnetworks.attributes["network_specific"].sum()
        return (
            f"{specific_count or 'None'} of {len(result.subnetworks)} subnetworks"
            f" {'is' if specific_count <= 1 else 'are'} network-specific: with a member that is"
            f" significant by itself (q <= {level}), and a higher score than searches with the"
            f" genes placed at random (family-wise p <= {level}, {count} permutations). Labels were"
            " not permuted, so this does not show that a subnetwork as a whole marks the outcome."
        )
    if result.status is TestStatus.TOO_FEW_PERMUTATIONS:
        return (
            f"{count} permutations are too few to reach p = {level}: the smallest p is"
            f" {result.min_p:.2g}. Use {round(1 / level) - 1} or more."
        )
    null = (
        f"all {count + 1} label assignments" if result.is_exact else f"{count} label permutations"
    )
    attributes = result.subnetworks.attributes
    significant_count = attributes["significant"].sum()
    if not significant_count:
        if not result.is_exact and result.min_p < 1 / (count + 1):
            null = f"the first {null}, which settled the test"
        return (
            f"No subnetwork is significant: the search scored as high too often under {null}"
            f" (smallest adjusted p = {attributes['p_adjusted'].min():.2f})."
        )
    specific_count = attributes["network_specific"][attributes["significant"].nonzero()].sum()
    return (
        f"{significant_count} of {len(result.subnetworks)} subnetworks"
        f" {'is' if significant_count == 1 else 'are'} significant (family-wise p <= {level},"
        f" {null}). {specific_count or 'None'} of those also scored higher than searches with"
        " the genes placed at random in the network."
    )


def list_models(evaluation: Evaluation) -> dict[str, Metrics]:
    """Return the metrics by model: the unbiased model, the baselines, then the paper's protocol."""
    if evaluation.nested and evaluation.paper:
        return {"nested": evaluation.nested, **evaluation.baselines, "paper": evaluation.paper}
    metrics = {key: evaluation[key] for key in Metrics.__optional_keys__ & evaluation.keys()}
    return {evaluation.protocol: cast(Metrics, metrics), **evaluation.baselines}


def describe_accuracy(evaluation: Evaluation) -> str:
    protocol, metrics = next(iter(list_models(evaluation).items()))
    name = evaluation.metric_name
    value, low, high = get_estimate(metrics, name)
    chance = get_estimate(evaluation.chance, name)[0]
    estimate = f"{protocol} {METRIC_NAMES[name]} {value:.3f}, 95% interval {low:.3f} to {high:.3f}"
    if low > chance:
        sentences = [f"The subnetworks beat chance ({estimate})."]
    elif high < chance:
        sentences = [f"The subnetworks predict worse than chance ({estimate})."]
    else:
        sentences = [f"The result is inconclusive: the interval includes chance ({estimate})."]
    sentences += _compare_baselines(evaluation.baselines, name)
    if evaluation.added_value and evaluation.association:
        sentences.append(
            _describe_added_value(
                evaluation.association, evaluation.added_value, evaluation.adjust or []
            )
        )
    if isinstance(evaluation.subnetworks, list):
        count = sum(row["replicated"] for row in evaluation.subnetworks)
        sentences.append(f"{count} of {len(evaluation.subnetworks)} tested subnetworks replicate.")
    if evaluation.protocol == "paper":
        sentences.append(PAPER_PROTOCOL_WARNING)
    return " ".join(sentences)


def get_estimate(metrics: Mapping[str, Any], name: str) -> list[float]:
    """Return the value of a metric, followed by the ends of its interval if it has one."""
    return [metrics[name], *metrics.get(f"{name}_interval", ())]


def format_effect(effect: Mapping[str, Any]) -> str:
    name = "hazard_ratio" if "hazard_ratio" in effect else "effect"
    value, low, high = get_estimate(effect, name)
    return f"{name.replace('_', ' ')} {value:.3g} ({low:.3g} to {high:.3g}), p = {effect['p']:.2g}"


def _describe_added_value(unadjusted: Effect, adjusted: Effect, covariates: list[str]) -> str:
    if adjusted["effect"] > 0 and adjusted["p"] <= SIGNIFICANCE_LEVEL:
        conclusion = "They add to"
    else:
        conclusion = "There is no evidence that they add to"
    return (
        f"{conclusion} {', '.join(covariates)}: {format_effect(adjusted)};"
        f" unadjusted, {format_effect(unadjusted)}."
    )


def _compare_baselines(baselines: Mapping[str, Metrics], metric_name: str) -> list[str]:
    phrases: dict[str, list[str]] = {}
    for name, metrics in baselines.items():
        low, high = metrics["difference_interval"]
        if low > 0:
            template = "They predict better than {}."
        elif high < 0:
            template = "They predict worse than {}."
        else:
            template = "The comparison with {} is inconclusive."
        value = get_estimate(metrics, metric_name)[0]
        phrases.setdefault(template, []).append(f"{MODEL_NAMES[name].phrase} ({value:.3f})")
    return [template.format(_join_phrases(items)) for template, items in phrases.items()]


def _join_phrases(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def list_evaluation_options(evaluation: Evaluation) -> list[str]:
    """Return every option that determines the result of an evaluation, as phrases."""
    option_name = "survival" if evaluation.event_within else evaluation.outcome
    options = [f"{'label' if option_name in (None, 'classes') else option_name} {evaluation.label}"]
    for name, values in (evaluation.class_values or {}).items():
        if values != [name]:
            options.append(f"{name} = {' + '.join(values)}")
    options += [f"where {condition}" for condition in evaluation.where]
    options += [f"rename {renaming}" for renaming in evaluation.rename or ()]
    options += [f"adjust {','.join(evaluation.adjust)}"] if evaluation.adjust else []
    names = ["event_within", "positive", "group", "batch", "control", "protocol", "features"]
    if evaluation.classes:
        names.append("classifier")
    if evaluation.protocol != "frozen":
        names += ["folds", "repeats"]
    options += [f"{name} {evaluation[name]}" for name in names if evaluation.get(name)]
    return [*options, "unrelated ids"] if evaluation.unrelated_ids else options


def describe_overlap(jaccard: float, null_jaccard: float, p: float, permutation_count: int) -> str:
    overlap = (
        f"The runs' genes overlap by {jaccard:.3f} (Jaccard), against {null_jaccard:.3f} for the"
        " same searches on permuted labels"
    )
    if 1 / (permutation_count + 1) > SIGNIFICANCE_LEVEL:
        limit = f"{permutation_count} permutations are too few to reach p = {SIGNIFICANCE_LEVEL}"
        return f"{overlap}; {limit}."
    conclusion = "more" if p <= SIGNIFICANCE_LEVEL else "not significantly more"
    return f"{overlap}: {conclusion} than chance (p = {p:.2g})."
