"""What a report shows, and the phrases that its text and its figures share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from netmark.graph.drawings import Drawing
from netmark.graph.runs import StoredRun
from netmark.kernels.arrays import IntArray
from netmark.results import EnrichedTerm, Enrichment, Evaluation, Subnetwork


@dataclass(frozen=True)
class ReportContent:
    run: StoredRun
    method_description: str
    subnetworks: list[Subnetwork]  # those that are drawn
    unlisted_subnetworks: list[Subnetwork]  # the others, which only the search finds
    drawings: list[Drawing]
    partners: Mapping[str, set[str]]  # by gene id, among all drawn proteins
    measured_symbols: Mapping[str, str]  # by gene id
    z: pd.DataFrame  # member genes x samples
    sample_groups: tuple[list[str], IntArray]  # their names, and each sample's index
    activities: pd.DataFrame  # samples x subnetworks
    evaluations: list[Evaluation]
    enrichment: Enrichment | None

    @property
    def is_signed(self) -> bool:
        """Whether effects have a direction, which those of some tables of scores do not."""
        return bool(self.run.inputs[0].properties.get("signed", True))

    @cached_property
    def sample_indices(self) -> dict[str, int]:
        return {sample_id: index for index, sample_id in enumerate(self.z.columns)}

    @cached_property
    def groups(self) -> dict[str | None, list[Subnetwork]]:
        """The subnetworks by target, in the order of the classes."""
        groups: dict[str | None, list[Subnetwork]] = {None: []}
        groups |= {name: [] for name in self.run.record.classes}
        for subnetwork in self.subnetworks:
            groups[subnetwork["target"]].append(subnetwork)
        return {target: group for target, group in groups.items() if group}

    @cached_property
    def terms(self) -> dict[int | None, list[EnrichedTerm]]:
        """The enriched terms by rank, best first."""
        terms_by_rank: dict[int | None, list[EnrichedTerm]] = {}
        for term in self.enrichment.terms if self.enrichment else ():
            terms_by_rank.setdefault(term["rank"], []).append(term)
        return terms_by_rank

    @cached_property
    def replications(self) -> dict[int, list[bool]]:
        """By rank, whether the subnetwork replicated in each evaluation that tested it."""
        results: dict[int, list[bool]] = {}
        for evaluation in self.evaluations:
            for row in evaluation.subnetworks if isinstance(evaluation.subnetworks, list) else ():
                results.setdefault(row["rank"], []).append(row["replicated"])
        return results

    def describe_target(self, subnetwork: Subnetwork) -> str:
        """Return a phrase such as 'up in CMS1'."""
        record = self.run.record
        direction = subnetwork["direction"] or "up and down"
        if record.scores is not None:
            return direction if self.is_signed else "high scores"
        if record.classes:
            return f"{direction} in {subnetwork.get('effect_class')}"
        return f"{direction} with {'the risk' if record.outcome == 'survival' else record.label}"

    def describe_effect(self, subnetwork: Subnetwork) -> str:
        """Return a phrase such as 'log2 fold change, CMS1 vs. the rest'."""
        record = self.run.record
        name = str(record.properties["effect_name"])
        if not record.classes:
            return f"{name} of {record.label}" if record.outcome == "trait" else name
        effect_class = subnetwork.get("effect_class")
        others = [item for item in record.classes if item != effect_class]
        return f"{name}, {effect_class} vs. {others[0] if len(others) == 1 else 'the rest'}"
