"""What is needed to draw subnetworks: their bridges, interactions and covered samples."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict, cast

from netmark.errors import ConflictError
from netmark.graph.connection import Graph, Row
from netmark.graph.runs import StoredRun
from netmark.results import Subnetwork


class DrawnProtein(TypedDict):
    id: str
    symbol: str
    description: str
    degree: int
    role: str  # seed, member or bridge


@dataclass(frozen=True)
class Drawing:
    proteins: list[DrawnProtein]  # the members in their order, then the bridges
    interactions: list[tuple[int, int, float | None]]  # two indices into `proteins`, and a score
    covered_sample_ids: list[str]


class DrawnNetwork(NamedTuple):
    drawings: list[Drawing]
    partners: dict[str, set[str]]  # by gene id, among the proteins of all drawings


def read_drawings(graph: Graph, run: StoredRun, subnetworks: Sequence[Subnetwork]) -> list[Drawing]:
    return read_drawn_network(graph, run, subnetworks).drawings


def read_measured_symbols(graph: Graph, run: StoredRun) -> dict[str, str]:
    """Return by id the symbols of the genes of the run's cohorts or scores."""
    keys = [record.key for record in run.inputs]
    (row,) = graph.run_query("drawings/read_measured_symbols", keys=keys)
    return dict(zip(row["ids"], row["symbols"], strict=True))


def read_drawn_network(
    graph: Graph, run: StoredRun, subnetworks: Sequence[Subnetwork]
) -> DrawnNetwork:
    ranks = [subnetwork["rank"] for subnetwork in subnetworks]
    link_rows = graph.run_query(
        "drawings/read_subnetwork_links",
        key=run.record.key,
        ranks=ranks,
        has_several_cohorts=len(run.inputs) > 1,
    )
    positions = sorted({*row["members"] + row["bridges"] for row in link_rows})
    rows = graph.run_query("drawings/read_drawn_proteins", key=run.network.key, positions=positions)
    if len(link_rows) != len(ranks) or len(rows) != len(positions):
        raise ConflictError("Another command has just deleted the run; see `Store.contents()`.")
    proteins = {row["position"]: row["protein"] for row in rows}
    scores = {
        row["position"]: dict(zip(row["partners"], row["scores"], strict=True)) for row in rows
    }
    ids = {position: protein["id"] for position, protein in proteins.items()}
    partners: dict[str, set[str]] = {gene_id: set() for gene_id in ids.values()}
    for source, targets in scores.items():
        for target in targets:
            partners[ids[source]].add(ids[target])
            partners[ids[target]].add(ids[source])
    return DrawnNetwork([_create_drawing(links, proteins, scores) for links in link_rows], partners)


def _create_drawing(
    links: Row, proteins: Mapping[int, Row], scores: Mapping[int, Mapping[int, float]]
) -> Drawing:
    roles = dict.fromkeys(links["members"], "member") | {links["members"][0]: "seed"}
    roles |= dict.fromkeys(sorted(links["bridges"]), "bridge")
    indices = {position: index for index, position in enumerate(roles)}
    interactions = []
    for source in indices:
        for target in sorted(indices.keys() & scores[source].keys()):
            score = scores[source][target]
            interactions.append(
                (indices[source], indices[target], None if math.isnan(score) else score)
            )
    drawn = [
        cast(DrawnProtein, proteins[position] | {"role": role}) for position, role in roles.items()
    ]
    return Drawing(drawn, interactions, sorted(links["covered"]))
