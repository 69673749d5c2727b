"""The table and the conclusions of a sweep, the same in the terminal and in its report."""

from collections.abc import Mapping
from typing import Any

from netmark.report.verdicts import PAPER_PROTOCOL_WARNING, get_estimate
from netmark.results import METRIC_NAMES, Evaluation, Metrics, Sweep

SELECTION_WARNING = (
    "Picking the best row is itself a selection, so that row's estimate is optimistic. Report the"
    " whole table, and test the chosen options on samples that took no part in the choice."
)
EVALUATION_KEYS = (
    *("protocol", "folds", "repeats", "samples", "model_subnetworks", "genes"),
    *("paper", "baselines", "chance", "added_value"),
)


def select_metrics(evaluation: Evaluation) -> dict[str, object]:
    """Return the part of an evaluation that is in a row."""
    keys = (*EVALUATION_KEYS, *Metrics.__annotations__)
    metrics = {key: evaluation[key] for key in keys if key in evaluation}
    if evaluation.protocol == "frozen":
        del metrics["folds"], metrics["repeats"]
    if isinstance(evaluation.subnetworks, list):
        metrics["replicated"] = sum(row["replicated"] for row in evaluation.subnetworks)
    return metrics


def format_option(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{name}={'+'.join(items)}" for name, items in value.items())
    if isinstance(value, list | tuple):
        return ",".join(map(str, value)) or "none"
    return "none" if value is None else str(value)


def format_options(options: Mapping[str, object]) -> str:
    labels = [f"{name} {format_option(value)}" for name, value in options.items()]
    return ", ".join(labels) or "defaults"


def describe_sweep(sweep: Sweep) -> str:
    metric = sweep.metric_name
    if metric is None:
        return "No combination gave a model that could be evaluated."
    rows: list[Mapping[str, Any]] = [row for row in sweep.runs if metric in row]
    unbiased_rows = [row for row in rows if row["protocol"] != "paper"] or rows
    values = [row[metric] for row in unbiased_rows]
    protocols = " or ".join(dict.fromkeys(row["protocol"] for row in unbiased_rows))
    sentences = [
        f"The {protocols} {METRIC_NAMES[metric]} ranges from {min(values):.3f} to"
        f" {max(values):.3f} over {len(values)} combination{'s' * (len(values) > 1)}."
    ]
    intervals = [row["difference_interval"] for row in rows if "difference" in row]
    if intervals:
        better_count = sum(low > 0 for low, _ in intervals)
        worse_count = sum(high < 0 for _, high in intervals)
        references = {row["reference"] for row in rows}
        reference = f"row {min(references)}" if len(references) == 1 else "their reference rows"
        sentences.append(
            f"Against {reference}: {better_count} better, {worse_count} worse and"
            f" {len(intervals) - better_count - worse_count} inconclusive."
        )
    return " ".join([*sentences, SELECTION_WARNING])


def list_notes(sweep: Sweep) -> list[str]:
    rows: list[Mapping[str, Any]] = list(sweep.runs)
    notes = [f"Row {row['row']} has no metrics. {row['error']}" for row in rows if "error" in row]
    if any("difference" in row for row in rows):
        notes.append(
            "A difference is a row minus its reference: the first row with the same samples and"
            " folds. Its 95% interval is a paired bootstrap over the held-out samples, and is not"
            " adjusted for the number of rows."
        )
    if len({row["reference"] for row in rows if "reference" in row}) > 1:
        notes.append("Rows with different references differ in their samples, outcome or folds.")
    if any("jaccard" in row for row in rows):
        notes.append(
            "The overlap is the Jaccard index of a row's genes and those of the same search in the"
            " other cohort. It grows with their number, as the random overlap shows."
        )
    if any(row.get("protocol") == "paper" for row in rows):
        notes.append(PAPER_PROTOCOL_WARNING)
    return notes


def format_accuracy_rows(sweep: Sweep) -> list[dict[str, str]]:
    """Return each row's options, its metric, its paired difference and its baselines, as text."""
    metric = sweep.metric_name or ""
    table = []
    rows: list[Mapping[str, Any]] = list(sweep.runs)
    for row in rows:
        cells = {"row": str(row["row"])}
        for name in sweep.varied:
            cells[name] = format_option(row["options"][name]) if name in row["options"] else ""
        if metric in row:
            cells[METRIC_NAMES[metric]] = _format_estimate(row, metric, ".3f")
            cells["difference"] = _format_difference(row, sweep)
            for name, baseline in row["baselines"].items():
                cells[name.replace("_", " ")] = f"{baseline[metric]:.3f}"
        table.append(cells)
    return table


def format_subnetwork_rows(sweep: Sweep) -> list[dict[str, str]]:
    """Return the size, the strength and the reproducibility of each row's subnetworks, as text."""
    table = []
    for row in sweep.runs:
        cells = {
            "row": (row["row"], "d"),
            "subnetworks": (row["subnetworks"], "d"),
            "significant": (row["significant"], "d"),
            "replicated": (row.get("replicated"), "d"),
            "mean size": (row["mean_size"], ".1f"),
            "genes": (row["unique_genes"], "d"),
            "mean t": (get_overall_mean(row["mean_t"]), ".2f"),
            "mean t, other cohort": (get_overall_mean(row.get("mean_t_other")), ".2f"),
            "overlap": (row.get("jaccard"), ".2f"),
            "random overlap": (row.get("jaccard_random"), ".2f"),
            "run": (row["run"], "s"),
        }
        table.append(
            {
                key: "" if value is None else format(value, spec)
                for key, (value, spec) in cells.items()
            }
        )
    names = [name for name in table[0] if any(cells[name] for cells in table)]
    return [{name: cells[name] for name in names} for cells in table]


def get_overall_mean(mean_t: Mapping[str, float] | None) -> float | None:
    """Return the mean |t| of the largest number of best subnetworks."""
    return mean_t[max(mean_t, key=int)] if mean_t else None


def _format_difference(row: Mapping[str, Any], sweep: Sweep) -> str:
    if "difference" not in row:
        return "reference"
    has_one_reference = len({item.get("reference") for item in sweep.runs} - {None}) == 1
    suffix = "" if has_one_reference else f" from row {row['reference']}"
    return _format_estimate(row, "difference", "+.3f") + suffix


def _format_estimate(metrics: Mapping[str, Any], name: str, specification: str) -> str:
    value, low, high = (format(item, specification) for item in get_estimate(metrics, name))
    return f"{value} ({low} to {high})"
