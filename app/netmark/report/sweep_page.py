"""The report of a sweep: one HTML file. This module chooses the plots, and sweep.js draws them."""

import base64
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from netmark.report import sweep_tables
from netmark.report.page import ASSET_DIRECTORY, load_template
from netmark.report.verdicts import MODEL_NAMES, get_estimate
from netmark.results import METRIC_NAMES, JsonObject, Sweep

SCRIPT_NAMES = ("figures.js", "sweep.js")
SELF_EXPLANATORY_OPTIONS = ("method", "network", "protocol", "classifier", "mode", "combination")

type Row = Mapping[str, Any]
type Estimate = Sequence[float | None]  # a value, and the ends of its interval if it has one


def render_sweep_report(
    sweep: Sweep, name: str | None, fixed_options: Mapping[str, object]
) -> bytes:
    environment = load_template().environment
    scripts = [(ASSET_DIRECTORY / item).read_text() for item in SCRIPT_NAMES]
    digests = [hashlib.sha256(script.encode()).digest() for script in scripts]
    page = environment.get_template("sweep.html").render(
        title=name or f"Sweep over {', '.join(sweep.varied)}",
        sweep=sweep,
        fixed_options=sweep_tables.format_options(fixed_options),
        accuracy_rows=sweep_tables.format_accuracy_rows(sweep),
        subnetwork_rows=sweep_tables.format_subnetwork_rows(sweep),
        accuracy_plots=_drop_empty_plots(_create_accuracy_plots(sweep)),
        subnetwork_plots=_drop_empty_plots(_create_subnetwork_plots(sweep.runs)),
        version=version("netmark"),
        scripts=scripts,
        hashes=[base64.b64encode(digest).decode() for digest in digests],
    )
    return page.encode()


def _drop_empty_plots(plots: Iterator[JsonObject]) -> list[JsonObject]:
    return [plot for plot in plots if plot["series"]]


def _create_accuracy_plots(sweep: Sweep) -> Iterator[JsonObject]:
    metric = sweep.metric_name
    if metric is None:
        return
    rows: list[Row] = [row for row in sweep.runs if metric in row]
    title = METRIC_NAMES[metric]
    baseline_names = dict.fromkeys(name for row in rows for name in row["baselines"])
    series = {"Subnetworks, 95% interval": _get_estimates(rows, metric)}
    for name in baseline_names:
        series[MODEL_NAMES[name].title] = [
            [row["baselines"].get(name, {}).get(metric)] for row in rows
        ]
    series[MODEL_NAMES["paper"].title] = [[row.get("paper", {}).get(metric)] for row in rows]
    chance = rows[0]["chance"][metric]
    yield _create_dot_plot(f"{title} of each combination", title, rows, series, chance)
    references = " or ".join(map(str, dict.fromkeys(row["reference"] for row in rows)))
    series = {f"Difference from row {references}, 95% interval": _get_estimates(rows, "difference")}
    yield _create_dot_plot(f"Paired differences in {title}", "Difference", rows, series, 0)
    for name in sweep.varied:
        yield _create_line_plot(rows, name, metric)
    for name in dict.fromkeys(item["class"] for row in rows for item in row.get("per_class", ())):
        class_rows: list[Row] = [
            next((item for item in row["per_class"] if item["class"] == name), {}) for row in rows
        ]
        series = {
            f"{key.capitalize()}, 95% interval": _get_estimates(class_rows, key)
            for key in ("precision", "recall")
        }
        yield _create_dot_plot(f"Class {name}", "Precision and recall", rows, series)


def _create_subnetwork_plots(rows: Sequence[Row]) -> Iterator[JsonObject]:
    def collect_values(get_value: Callable[[Row], float | None]) -> list[Estimate]:
        return [[get_value(row)] for row in rows]

    series = {"Mean size": collect_values(lambda row: row["mean_size"])}
    yield _create_dot_plot("Size of the subnetworks", "Genes", rows, series)
    for key, samples in (("mean_t", "training samples"), ("mean_t_other", "other cohort")):
        means = [list((row.get(key) or {}).values()) or [None] for row in rows]
        series = {
            "The 10 best subnetworks at most": [item[:1] for item in means],
            "The 50 best at most": [item[-1:] for item in means],
        }
        yield _create_dot_plot(f"Discriminative power in the {samples}", "Mean |t|", rows, series)
    series = {
        "Same search in the other cohort": collect_values(lambda row: row.get("jaccard")),
        "Random genes": collect_values(lambda row: row.get("jaccard_random")),
    }
    yield _create_dot_plot("Overlap of the genes", "Jaccard index", rows, series)


def _format_label(options: Mapping[str, object]) -> str:
    labels = [
        ("" if name in SELF_EXPLANATORY_OPTIONS else f"{name} ") + sweep_tables.format_option(value)
        for name, value in options.items()
    ]
    return ", ".join(labels) or "Subnetworks"


def _get_estimates(rows: Sequence[Row], name: str) -> list[Estimate]:
    return [get_estimate(row, name) if name in row else [None] for row in rows]


def _create_dot_plot(
    title: str,
    axis_title: str,
    rows: Sequence[Row],
    series: Mapping[str, Sequence[Estimate]],
    null_value: float | None = None,
) -> JsonObject:
    """Each series has one estimate for each of `rows`. A row or series without any is left out."""
    indices = [
        index
        for index in range(len(rows))
        if any(estimates[index][0] is not None for estimates in series.values())
    ]
    return {
        "kind": "dots",
        "title": title,
        "axisTitle": axis_title,
        "nullValue": null_value,
        "labels": [
            f"{rows[index]['row']}. {_format_label(rows[index]['options'])}" for index in indices
        ],
        "series": [
            {"name": name, "estimates": [estimates[index] for index in indices]}
            for name, estimates in series.items()
            if any(item[0] is not None for item in estimates)
        ],
    }


def _create_line_plot(rows: Sequence[Row], option_name: str, metric: str) -> JsonObject:
    """Each line joins the rows that differ only in this option.

    A row that joins no other is drawn only if its value of the option is on no line.
    """
    lines: dict[str, dict[str, Estimate]] = {}
    labels: dict[str, None] = {}
    for row in rows:
        others = dict(row["options"])
        if option_name in others:
            label = sweep_tables.format_option(others.pop(option_name))
            labels[label] = None
            name = _format_label(others)
            lines.setdefault(name, {})[label] = get_estimate(row, metric)
    joined_labels = {*line for line in lines.values() if len(line) > 1}
    return {
        "kind": "lines",
        "title": f"{METRIC_NAMES[metric]} by {option_name}, with 95% intervals",
        "axisTitle": METRIC_NAMES[metric],
        "optionName": option_name,
        "labels": list(labels),
        "series": [
            {"name": name, "estimates": [line.get(label, [None]) for label in labels]}
            for name, line in lines.items()
            if len(line) > 1 or (joined_labels and joined_labels.isdisjoint(line))
        ],
    }
