"""The data from which the report's scripts draw its figures and answer its search."""

import itertools
from collections.abc import Sequence

import numpy as np

from netmark.files import to_file_stem
from netmark.graph.drawings import Drawing
from netmark.report import verdicts
from netmark.report.content import ReportContent
from netmark.report.study_plots import list_study_plots
from netmark.results import Evaluation, JsonObject, Subnetwork

MAX_HEATMAP_ROWS = 40
MAX_OVERVIEW_SIZE = 12
COLOR_QUANTILE = 0.95  # of the members' absolute effects, at which the color saturates


def build_script_data(content: ReportContent) -> JsonObject:
    """Each gene is described once, however often it is a member."""
    run = content.run
    z = content.z
    heatmap_genes = sorted({*item["genes"][:MAX_HEATMAP_ROWS] for item in content.subnetworks})
    # Each z-score becomes one letter, in steps of 0.25 from "a" (-3) to "y" (3).
    letters = (np.rint(4 * z.loc[heatmap_genes].to_numpy().clip(-3, 3)) + ord("m")).astype(np.uint8)
    activities = content.activities.T.to_numpy().round(2).tolist()
    effects = np.abs([*item["effects"] for item in content.subnetworks] or [0])
    return {
        "runName": run.record.name,
        "fileStem": to_file_stem(run.record.name),
        "classes": content.sample_groups[0],
        "scoreName": run.record.properties["score_name"],
        "effectName": run.record.properties["effect_name"],
        "effectLimit": float(f"{np.quantile(effects, COLOR_QUANTILE):.2g}") or 1.0,
        "isSigned": content.is_signed,
        "maxHeatmapRows": MAX_HEATMAP_ROWS,
        "sampleIds": z.columns.tolist(),
        "labels": content.sample_groups[1].tolist(),
        "zLevels": {
            gene: row.tobytes().decode() for gene, row in zip(heatmap_genes, letters, strict=True)
        },
        "genes": {
            protein["id"]: {
                "symbol": protein["symbol"],
                "description": protein["description"],
                "degree": protein["degree"],
            }
            for drawing in content.drawings
            for protein in drawing.proteins
        },
        "measured": _list_measured_genes(content),
        "subnetworks": [
            _describe_subnetwork(content, *parts)
            for parts in zip(content.subnetworks, content.drawings, activities, strict=True)
        ],
        "unlisted": [
            {
                "title": f"Subnetwork {item['rank']}, {content.describe_target(item)}:",
                "genes": item["genes"],
                "symbols": item["symbols"],
            }
            for item in content.unlisted_subnetworks
        ],
        "overviews": [_describe_overview(content, *item) for item in content.groups.items()],
        "bestNullScores": run.details["best_of_shuffles"],
        "studyPlots": [list_study_plots(evaluation) for evaluation in content.evaluations],
        "rocCurves": [_get_roc_curves(evaluation) for evaluation in content.evaluations],
    }


def _list_measured_genes(content: ReportContent) -> JsonObject:
    """The genes that the search could select come first."""
    symbols = content.measured_symbols
    background = [item for item in content.run.details["background"] if item in symbols]
    ids = [*background, *sorted(symbols.keys() - set(background))]
    return {
        "ids": ids,
        "symbols": [symbols[item] for item in ids],
        "backgroundSize": len(background),
    }


def _get_roc_curves(evaluation: Evaluation) -> JsonObject:
    models = verdicts.list_models(evaluation)
    keys = ["subnetworks", *list(models)[1:]]
    return {
        key: {"roc": metrics.get("roc"), "auc": metrics.get("auc")}
        for key, metrics in zip(keys, models.values(), strict=True)
    }


def _is_flagged(subnetwork: Subnetwork) -> bool | None:
    return subnetwork["significant" if subnetwork["p_adjusted"] else "network_specific"]


def _describe_subnetwork(
    content: ReportContent, subnetwork: Subnetwork, drawing: Drawing, activities: list[float]
) -> JsonObject:
    terms = content.terms.get(subnetwork["rank"])
    return {
        "rank": subnetwork["rank"],
        "score": subnetwork["score"],
        "isSignificant": _is_flagged(subnetwork),
        "size": subnetwork["size"],
        "bestTerm": terms[0]["name"] if terms else None,
        "proteinIds": [protein["id"] for protein in drawing.proteins],
        "interactions": [[source, target] for source, target, _ in drawing.interactions],
        "effectTitle": content.describe_effect(subnetwork),
        "effects": subnetwork["effects"],
        "statistics": subnetwork["statistics"],
        "pValues": subnetwork["p_values"],
        "qValues": subnetwork["q_values"],
        "coveredSamples": [content.sample_indices[item] for item in drawing.covered_sample_ids],
        "activities": activities,
    }


def _describe_overview(
    content: ReportContent, target: str | None, group: Sequence[Subnetwork]
) -> JsonObject | None:
    """Link the best significant subnetworks by the interactions between their unshared members."""
    flagged = list(filter(_is_flagged, group))
    modules = flagged[:MAX_OVERVIEW_SIZE]
    if len(modules) < 2:
        return None
    links = []
    gene_sets = [set(item["genes"]) for item in modules]
    for (source, first), (other, second) in itertools.combinations(enumerate(gene_sets), 2):
        unshared = second - first
        count = sum(len(content.partners[gene] & unshared) for gene in first - second)
        shared_count = len(first & second)
        if count or shared_count:
            links.append(
                {
                    "source": source,
                    "target": other,
                    "interactions": count,
                    "sharedGenes": shared_count,
                }
            )
    flag = "significant" if modules[0]["p_adjusted"] else "network-specific"
    selection = f"{len(modules)} best" if len(modules) < len(flagged) else len(modules)
    return {
        "title": f"The {selection} {flag} subnetworks" + (f" of {target}" if target else ""),
        "ranks": [item["rank"] for item in modules],
        "links": links,
    }
