"""The data of an evaluation's forest plot and Kaplan-Meier curves."""

from collections.abc import Mapping
from typing import Any

from netmark.report import verdicts
from netmark.results import METRIC_NAMES, Evaluation, JsonObject


def list_study_plots(evaluation: Evaluation) -> list[JsonObject]:
    plots = [_describe_forest_plot(evaluation)] if evaluation.cohorts else []
    unbiased_metrics = next(iter(verdicts.list_models(evaluation).values()))
    rows: list[Mapping[str, Any]] = [
        *(evaluation.cohorts or [{"cohort": evaluation.cohort, **unbiased_metrics}])
    ]
    time_name = evaluation.label.rpartition(",")[0]
    for row in rows:
        if "curves" in row:
            plots.append(
                {
                    "kind": "survival",
                    "heading": "Kaplan-Meier curves",
                    "remark": "split at the median risk of the training samples",
                    "title": row["cohort"],
                    "timeName": time_name,
                    "curves": row["curves"],
                }
            )
    return plots


def _describe_forest_plot(evaluation: Evaluation) -> JsonObject:
    """Plot effects; with more than two classes there is no single effect, so plot the metric."""
    pooled: Mapping[str, Any] = evaluation.pooled or evaluation
    if "hazard_ratio" in pooled:
        key = "hazard_ratio"
        axis_title = "Hazard ratio per standard deviation"
    elif evaluation.pooled:
        key = "effect"
        axis_title = str(evaluation.effect_name).capitalize()
    else:
        key = evaluation.metric_name
        axis_title = METRIC_NAMES[key]
    remark = "with 95% intervals"
    if evaluation.pooled:
        remark += (
            f"; I² = {pooled['i_squared']:.0%}, heterogeneity p = {pooled['heterogeneity_p']:.2g}"
        )
        remark += f"; adjusted for {', '.join(evaluation.adjust)}" if evaluation.adjust else ""
    rows = [*(evaluation.cohorts or ()), {**pooled, "cohort": "Pooled"}]
    return {
        "kind": "forest",
        "heading": "Each held-out cohort",
        "remark": remark,
        "axisTitle": axis_title,
        "isRatio": key == "hazard_ratio",
        "reference": {"hazard_ratio": 1, "effect": 0}.get(key, 0.5),
        "rows": [
            {
                "name": row["cohort"],
                "value": row[key],
                "interval": row[f"{key}_interval"],
                "isPooled": row is rows[-1],
            }
            for row in rows
        ],
    }
