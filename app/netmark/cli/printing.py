"""Each type of result, for people to read."""

import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import singledispatch
from pathlib import Path

from netmark import results
from netmark.cli.terminal import format_value, print_heading, print_line, print_table
from netmark.messages import to_cli_syntax
from netmark.report import verdicts
lazy from netmark.report import sweep_tables

MAX_TABLE_ROWS = 200
MAX_TERM_ROWS = 15
MAX_LISTED_VALUES = 8  # of a column of the sample table
MAX_LISTED_MEMBERS = 4


@singledispatch
def print_result(result: object) -> None:
    """Print a result that has no printer of its own as keys and values."""
    assert isinstance(result, Mapping)
    for key, value in result.items():
        if value is not None:
            print_line(f"{key}: {format_value(value)}")


@print_result.register
def _print_rows(rows: list) -> None:  # type: ignore[type-arg]  # singledispatch needs a class
    if rows and isinstance(rows[0], str):
        print_line("\n".join(rows))
    else:
        print_table(rows)


@print_result.register
def _print_neighbors(result: results.Neighbors) -> None:
    print_table(result.neighbors, MAX_TABLE_ROWS)


@print_result.register
def _print_shared_neighbors(result: results.SharedNeighbors) -> None:
    print_table(result.pairs, MAX_TABLE_ROWS)


@print_result.register
def _print_contents(contents: results.Contents) -> None:
    for kind in contents:
        if rows := getattr(contents, kind):
            print_heading(kind.capitalize())
            print_table([{key: row[key] for key in row if key != "created"} for row in rows])
    if not any(contents.values()):
        print_line("The store is empty. Try `netmark demo`.")


@print_result.register
def _print_input(result: results.Input) -> None:
    if result.kind == "Collection":
        print_result(dict(result))
        return
    counts = ", ".join(f"{result[key]:,} {key}" for key in result.summary_keys[1:] if key in result)
    print_heading(f"{result.name or 'Gene table'}: {counts}")
    if result.options:
        print_line(f"Options: {result.options}")
    _print_notes(result.notes or ())
    for column, value_counts in (result.columns or {}).items():
        summary = ", ".join(f"{value} ({count})" for value, count in value_counts.items())
        if len(value_counts) > MAX_LISTED_VALUES:
            summary = f"{len(value_counts)} different values"
        print_line(f"  {column}: {summary}")
    if result.unmatched and result.kind and result.name:
        print_line(
            f"To list the unmatched ids: netmark show {shlex.quote(result.name)} --unmatched"
        )


@print_result.register
def _print_run(result: results.Run) -> None:
    for run in (result, *(result.beside or ())):
        _print_subnetworks(run)
        for evaluation in run.evaluations:
            print_line()
            _print_accuracy(evaluation)
        print_line(f"\nReport: {run.report}\n" if run.report else "")
    print_heading("Next:")
    next_commands = (
        ("browse", "show", "export")
        if result.report
        else ("evaluate", "enrich", "report", "browse")
    )
    for command in next_commands:
        if command == "evaluate" and (result.scores or not result.subnetworks):
            continue
        options = " --format cx2" if command == "export" else ""
        print_line(f"  netmark {command} {shlex.quote(result.run)}{options}")


def _print_subnetworks(run: results.Run) -> None:
    print_heading(run.verdict)
    print_line(f"Run {run.run}: {run.method} on {run.scores or run.cohort} and {run.network}")
    if run.classes:
        class_sizes = ", ".join(map("{} ({})".format, run.classes, run.class_sizes, strict=True))
        print_line(f"Classes of {run.label}: {class_sizes}")
    elif not run.scores:
        events = f", {run.events} events" if run.events else ""
        print_line(f"{str(run.outcome).capitalize()} {run.label}: {run.samples} samples{events}")
    shared_keys = (
        "event_within",
        "positive",
        "adjust",
        "rename",
        "unrelated_ids",
        "where",
        "group",
        "batch",
        "sample_shift",
        "top",
        "max_overlap",
        "permutations",
        "seed",
    )
    options = {key: run[key] for key in shared_keys if run.get(key, []) != []}
    options |= {key: "none" if value is None else value for key, value in run.parameters.items()}
    print_line(f"Options: {format_value(options)}\n")
    section_count = len({(item["target"], item["direction"]) for item in run.subnetworks})
    max_rank = 2 if section_count > 6 else max(3, 12 // max(section_count, 1))
    best = [item for item in run.subnetworks if item["class_rank"] <= max_rank]
    terms = run.enrichment.terms if run.enrichment else []
    top_terms = {term["rank"]: term["name"] for term in reversed(terms)}
    if best:
        print_table([_describe_subnetwork(item, run.effect_name, top_terms) for item in best])
        print_line(
            f"The best {len(best)} of {len(run.subnetworks)}; the score is {run.score_name}."
            f" Each gene has its {run.effect_name}{' in the class' if run.classes else ''}."
            f" For all, with p and q: netmark show {shlex.quote(run.run)} --rank 1"
        )
    _print_notes(run.notes)


def _describe_subnetwork(
    subnetwork: results.Subnetwork, effect_name: str, top_terms: Mapping[int | None, str]
) -> dict[str, object]:
    is_signed = not effect_name.startswith("unsigned")
    row: dict[str, object] = {"rank": subnetwork["rank"]}
    if subnetwork["effect_class"] is not None:
        row["class"] = subnetwork["effect_class"]
    if is_signed:
        row["direction"] = subnetwork["direction"] or "mixed"
    row["score"] = subnetwork["score"]
    if subnetwork["p_adjusted"]:
        row |= {"p adj": subnetwork["p_adjusted"], "signif.": subnetwork["significant"]}
    elif subnetwork["p_network_adjusted"]:
        row["p network"] = subnetwork["p_network_adjusted"]
        row["specific"] = subnetwork["network_specific"]
    if subnetwork["connected"] is not None:
        row["connected"] = subnetwork["connected"]
    hidden_count = subnetwork["size"] - MAX_LISTED_MEMBERS
    members = [
        f"{symbol} {effect:{'+' * is_signed}.2g}"
        for symbol, effect in zip(subnetwork["symbols"], subnetwork["effects"], strict=True)
    ]
    suffix = f" and {hidden_count} more" if hidden_count > 0 else ""
    row["genes"] = ", ".join(members[:MAX_LISTED_MEMBERS]) + suffix
    if top_terms:
        row["top term"] = top_terms.get(subnetwork["rank"])
    return row


@print_result.register
def _print_members(result: results.Members) -> None:
    contrast = f" of {result.effect_class} against the rest" if result.effect_class else ""
    print_heading(f"Subnetwork {result.rank} of {result.run}")
    print_table(result.members)
    print_line(f"The effect is the {result.effect_name}{contrast}; q is over all searched genes.")


def _print_accuracy(evaluation: results.Evaluation) -> None:
    events = f", {evaluation.events} events" if evaluation.events else ""
    print_heading(
        f"{evaluation.cohort}, {evaluation.samples} samples{events}: {evaluation.verdict}"
    )
    print_line(f"Options: {', '.join(verdicts.list_evaluation_options(evaluation))}")
    rows = [
        {
            "model": verdicts.MODEL_NAMES[name].title,
            **_format_estimates(metrics, *evaluation.chance),
        }
        for name, metrics in verdicts.list_models(evaluation).items()
    ]
    chance = {key.replace("_", " "): f"{value:.3f}" for key, value in evaluation.chance.items()}
    print_table([*rows, {"model": "Chance", **chance}])
    if evaluation.association and not evaluation.added_value:
        print_line(
            f"Per standard deviation of the risk: {verdicts.format_effect(evaluation.association)}"
        )
    if evaluation.cohorts:
        _print_cohorts(evaluation, evaluation.cohorts)
    _print_notes(evaluation.notes)


def _print_cohorts(evaluation: results.Evaluation, cohorts: Sequence[Mapping[str, object]]) -> None:
    rows = []
    for cohort in cohorts:
        row = {key: cohort[key] for key in ("cohort", "samples", "events") if key in cohort}
        row |= _format_estimates(cohort, evaluation.metric_name)
        rows.append(row | {"effect": verdicts.format_effect(cohort)} if "p" in cohort else row)
    print_line()
    print_table(rows)
    if pooled := evaluation.pooled:
        print_line(
            f"Pooled: {verdicts.format_effect(pooled)}; heterogeneity I2 = "
            f"{pooled['i_squared']:.0%}, p = {pooled['heterogeneity_p']:.2g}"
        )


@print_result.register
def _print_evaluation(evaluation: results.Evaluation) -> None:
    _print_accuracy(evaluation)
    print_line(
        f"\nThe model has {evaluation.model_subnetworks} subnetworks ({evaluation.genes} genes)."
        " Intervals are 95%."
    )
    if evaluation.classes:
        _print_contingency(
            verdicts.list_models(evaluation)[evaluation.protocol], evaluation.classes
        )
    if isinstance(evaluation.subnetworks, list):
        print_line(f"\nEach subnetwork; the effect is the {evaluation.effect_name}.")
        keys = ("q", "replicated", "random_share")
        rows = [
            {
                "rank": row["rank"],
                **_format_estimates(row, "effect"),
                **{key: row.get(key) for key in keys},
            }
            for row in evaluation.subnetworks
        ]
        print_table(rows, MAX_TERM_ROWS)


def _print_contingency(metrics: results.Metrics, classes: Sequence[str]) -> None:
    rows: list[dict[str, object]] = []
    for row, counts in zip(metrics["per_class"], metrics["contingency"], strict=True):
        predicted = {f"predicted {name}": round(n) for name, n in zip(classes, counts, strict=True)}
        rows.append(
            {"class": row["class"], **_format_estimates(row, "precision", "recall"), **predicted}
        )
    precision, recall = _format_estimates(metrics, "weighted_precision", "weighted_recall").values()
    print_table([*rows, {"class": "weighted", "precision": precision, "recall": recall}])


@print_result.register
def _print_prediction(prediction: results.Prediction) -> None:
    rows = [dict(row) for row in prediction.predictions]
    for row in rows:
        if isinstance(probabilities := row.pop("probabilities", None), Mapping):
            row |= {f"p({name})": f"{p:.3f}" for name, p in probabilities.items()}
    print_table(rows)
    conditions = "".join(f", where {condition}" for condition in prediction.where)
    print_line(f"Options: scale {prediction.scale}{conditions}")
    _print_notes(prediction.notes)


@print_result.register
def _print_sweep(sweep: results.Sweep) -> None:
    print_heading(sweep.verdict)
    for rows in (
        sweep_tables.format_accuracy_rows(sweep),
        sweep_tables.format_subnetwork_rows(sweep),
    ):
        print_line()
        print_table(rows)
    _print_notes(sweep.notes)
    print_line(f"\nReport: {sweep.report}")


@print_result.register
def _print_comparison(comparison: results.Comparison) -> None:
    print_heading(comparison.verdict)
    print_line(f"Options: permutations {comparison.permutations}, seed {comparison.seed}")
    print_line(f"Random sets of these sizes overlap by {comparison.jaccard_random:.3f}.")
    print_table(
        [{key.replace("_", " "): value for key, value in row.items()} for row in comparison.runs]
    )
    print_line(
        f"Shared genes ({len(comparison.shared_genes)}): {' '.join(comparison.shared_genes[:60])}"
    )


@print_result.register
def _print_enrichment(enrichment: results.Enrichment) -> None:
    best_terms = {term["rank"]: term for term in reversed(enrichment.terms)}
    sections = (
        ("The run's genes together", enrichment.run_terms, ("id", "name", "count", "q")),
        (
            "Each subnetwork's best term",
            list(best_terms.values())[::-1],
            ("rank", "name", "q", "genes"),
        ),
        ("The run's genes by GO category", enrichment.categories, ("namespace", "name", "count")),
    )
    for title, terms, keys in sections:
        if terms:
            print_heading(f"\n{title}")
            print_table([{key: term.get(key) for key in keys} for term in terms], MAX_TERM_ROWS)
    if not enrichment.terms and not enrichment.run_terms:
        print_heading(f"No term is over-represented at q <= {enrichment.max_q}.")
    _print_notes(enrichment.notes)


@print_result.register
def _print_browser_link(link: results.BrowserLink) -> None:
    """The password goes to a terminal only, never to a pipe or a log."""
    password = f"in {link.password_file}" if link.password_file else "that of NEO4J_PASSWORD"
    if link.password_file and sys.stdout.isatty():
        password = Path(link.password_file).read_text().strip()
    print_line(f"{link.url}\n\nusername: {link.username}\npassword: {password}")
    print_line("Connect, then run the query in the editor." if link.run else "There is no run yet.")
    if link.favorites:
        print_line(f"Drop {link.favorites} on Browser's window to add the saved queries.")


def _format_estimates(metrics: Mapping[str, object], *names: str) -> dict[str, str]:
    estimates = {}
    for name in names:
        value, low, high = verdicts.get_estimate(metrics, name)
        estimates[name.replace("_", " ")] = f"{value:.3f} ({low:.3f} to {high:.3f})"
    return estimates


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print_line(f"- {to_cli_syntax(note)}")
