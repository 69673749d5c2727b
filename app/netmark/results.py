"""What `Store` returns and `--json` prints.

A result is a dict of plain data whose keys can also be read as typed attributes. The annotations
and the `Attributes` sections here are the source of the reference manual.
"""

import html
from annotationlib import Format, get_annotations
from collections.abc import Iterator, Mapping, Sequence
from operator import methodcaller
from typing import Any, ClassVar, NotRequired, Self, TypedDict, dataclass_transform

lazy import pandas as pd

type JsonValue = str | int | float | bool | Sequence[JsonValue] | Mapping[str, JsonValue] | None
type JsonObject = dict[str, JsonValue]

MAX_NOTEBOOK_ROWS = 10
METRIC_NAMES = frozendict(auc="AUC", c_index="C-index", correlation="correlation")


@dataclass_transform(kw_only_default=True, eq_default=False)
class Result(dict[str, object]):
    """A dict with typed attributes. An attribute whose key is absent reads as None."""

    table_key: ClassVar[str | None] = None  # the key of the rows of `table`
    summary_keys: ClassVar[tuple[str, ...]] = ()  # the keys that `repr` shows; by default all

    def __init_subclass__(cls) -> None:
        for key in get_annotations(cls, format=Format.FORWARDREF):
            setattr(cls, key, property(methodcaller("get", key)))

    @classmethod
    def from_mappings(cls, *mappings: Mapping[str, object]) -> Self:
        result = cls()
        for mapping in mappings:
            result.update(mapping)
        return result

    @property
    def table(self) -> pd.DataFrame:
        """The main rows, or else one row of the result itself."""
        return pd.DataFrame(self[self.table_key] if self.table_key else [self])

    def __repr__(self) -> str:
        fields = []
        for key in self.summary_keys or self:
            value = self.get(key)
            text = f"<{len(value)} items>" if isinstance(value, list | dict) else repr(value)
            if key in self:
                fields.append(f"{key}={text}")
        return f"{type(self).__name__}({', '.join(fields)})"

    def _repr_html_(self) -> str:
        summary = f"<p><code>{html.escape(repr(self))}</code></p>"
        if self.table_key is None:
            return summary
        with pd.option_context("display.max_colwidth", 60):
            return summary + str(self.table.to_html(max_rows=MAX_NOTEBOOK_ROWS, index=False))


class Subnetwork(TypedDict):
    """One subnetwork of a run.

    Attributes:
        rank: Its rank in the whole run, from 1.
        class_rank: Its rank within its class, and for active and cobalt within its direction.
        target: The class that it marks, or null if it marks all.
        direction: up or down, as active or cobalt searched it; for other methods, that of all
            members' effects, or null if they disagree.
        size: The number of members.
        interactions: The number of direct interactions among the members; null in a run of 0.3.
        connected: Whether those interactions alone connect all members; likewise.
        genes: The members' gene ids, the seed first.
        symbols: The members' symbols.
        effects: Each member's own effect; the run's effect_name names it.
        effect_class: The class that the effects set against the rest, or null.
        statistics: Each member's signed test statistic.
        p_values: Each member's two-sided p-value, as a single gene.
        q_values: Its Benjamini-Hochberg value over all genes that the search could select.
        score: The method's score; the run's score_name names it.
        f: The one-way F of its activity, which orders equal scores.
        p_label: The pointwise p-value under permuted labels.
        p_network: The pointwise p-value under permuted genes.
        p_adjusted: The family-wise p-value under permuted labels.
        p_network_adjusted: The family-wise p-value under permuted genes.
        significant: Whether p_adjusted is at most 0.05; null if that cannot be tested.
        network_specific: The same for p_network_adjusted. Without a label null, a member must also
            be significant at a false discovery rate of 0.05.
        up_in: With two classes, the one in which its members' mean expression is higher.
        weights: Each member's (a, b, c), as stored in the graph; absent from a Run.
    """

    rank: int
    class_rank: int
    target: str | None
    direction: str | None
    size: int
    interactions: int | None
    connected: bool | None
    genes: list[str]
    symbols: list[str]
    effects: list[float]
    effect_class: str | None
    statistics: list[float]
    p_values: list[float]
    q_values: list[float]
    score: float
    f: float
    p_label: float | None
    p_network: float | None
    p_adjusted: float | None
    p_network_adjusted: float | None
    significant: bool | None
    network_specific: bool | None
    up_in: NotRequired[str]
    weights: NotRequired[list[list[float]]]


ClassMetrics = TypedDict(
    "ClassMetrics",
    {
        "class": str,
        "samples": int,
        "precision": float,
        "precision_interval": list[float],
        "recall": float,
        "recall_interval": list[float],
    },
)


class SurvivalCurve(TypedDict):
    """The Kaplan-Meier estimate of the samples on one side of the training median of the risk.

    Attributes:
        group: low risk or high risk.
        times: The distinct times of its samples.
        survival: The estimate at each time.
        at_risk: The number of samples at risk at each time.
    """

    group: str
    times: list[float]
    survival: list[float]
    at_risk: list[int]


class Effect(TypedDict):
    """The association of the held-out prediction with the outcome; see effect_name.

    Attributes:
        effect: The estimate.
        effect_interval: Its 95% confidence interval.
        p: Its two-sided p-value.
        hazard_ratio: For survival, the hazard ratio per standard deviation.
        hazard_ratio_interval: Its interval.
        target: With more than two classes, the one with the strongest association.
        i_squared: For pooled cohorts, the share of their variation that is beyond chance.
        heterogeneity_p: For pooled cohorts, the p-value of Cochran's Q.
    """

    effect: float
    effect_interval: list[float]
    p: float
    hazard_ratio: NotRequired[float]
    hazard_ratio_interval: NotRequired[list[float]]
    target: NotRequired[str | None]
    i_squared: NotRequired[float]
    heterogeneity_p: NotRequired[float]


class Replication(TypedDict):
    """The test of one subnetwork in other cohorts.

    Attributes:
        rank: The subnetwork's rank.
        target: The class that the effect refers to, or null for survival and traits.
        expected_sign: The sign of the effect in the training data.
        effect: The effect of its standardized activity; see effect_name.
        effect_interval: Its 95% confidence interval.
        p: The one-sided p-value in the expected direction.
        q: The Benjamini-Hochberg value over the run's subnetworks.
        replicated: Whether q is at most 0.05.
        random_share: The share of random gene sets of its size that do as well.
    """

    rank: int
    target: str | None
    expected_sign: int
    effect: float
    effect_interval: list[float]
    p: float
    q: float
    replicated: bool
    random_share: NotRequired[float]


class Metrics(TypedDict, total=False):
    """The accuracy of one model. Each number X also has X_interval, its 95% bootstrap interval.

    Attributes:
        auc: For classes, the mean one-vs-all AUC.
        c_index: For survival, Harrell's C; over several cohorts, its mean weighted by events.
        curves: For survival in one cohort, the Kaplan-Meier curves of the two risk groups.
        correlation: For a trait, Pearson's r within folds.
        balanced_accuracy: The mean recall of the classes.
        weighted_precision: The precision of the classes, weighted by their sizes.
        weighted_recall: The share of correct predictions.
        per_class: The class, samples, precision and recall of each class.
        contingency: The counts of true classes (rows) by predicted classes.
        roc: By class, the sensitivity at 101 evenly spaced false positive rates.
        difference: The main metric of the subnetworks minus that of this model.
    """

    auc: float
    auc_interval: list[float]
    c_index: float
    c_index_interval: list[float]
    curves: list[SurvivalCurve]
    correlation: float
    correlation_interval: list[float]
    balanced_accuracy: float
    balanced_accuracy_interval: list[float]
    weighted_precision: float
    weighted_precision_interval: list[float]
    weighted_recall: float
    weighted_recall_interval: list[float]
    per_class: list[ClassMetrics]
    contingency: list[list[float]]
    roc: dict[str, list[float]]
    difference: float
    difference_interval: list[float]


class EnrichedTerm(TypedDict):
    """A term that is over-represented in a set of genes.

    Attributes:
        rank: The subnetwork's rank, or null for all genes of the run.
        id: The term's id.
        name: The term's name.
        namespace: The branch of the ontology, or null.
        source: The collection of the term.
        count: The number of the set's genes that have the term.
        term_size: The number of background genes that have it.
        size: The number of genes in the set.
        p: The one-sided hypergeometric p-value.
        q: The Benjamini-Hochberg value within the set and the collection.
        genes: The symbols of the set's genes that have the term.
    """

    rank: int | None
    id: str
    name: str
    namespace: str | None
    source: str
    count: int
    term_size: int
    size: int
    p: float
    q: float
    genes: list[str]


class RunSummary(TypedDict):
    """The subnetworks of one of several compared runs.

    Attributes:
        run: Its name.
        subnetworks: The number of its subnetworks.
        mean_size: Their mean number of members.
        unique_genes: The number of distinct members.
        mean_t: The mean absolute t of the activities of the best 10, 20, ... 50 subnetworks.
        mean_t_other: The same in the other run's or cohort's samples, if they have the classes.
    """

    run: str
    subnetworks: int
    mean_size: float
    unique_genes: int
    mean_t: dict[str, float] | None
    mean_t_other: dict[str, float] | None


class SweepRow(RunSummary, total=False):
    """One combination of a sweep. It also has a key for each of its options.

    Unless it has an error, it has the keys of `Metrics` too, without roc and curves.

    Attributes:
        row: Its number, from 1.
        options: The varied options that apply to it.
        significant: The number of significant subnetworks; null if that was not tested.
        error: Why it has no metrics, such as a search that found no subnetwork.
        reference: The first row with the same samples, outcome and folds.
        difference: Its main metric minus that of the reference; absent in the reference itself.
        protocol: nested, paper, frozen or refit.
        folds: The number of folds; absent for a frozen model.
        repeats: The number of repeats of the folds; likewise.
        samples: The number of samples that contribute to the metrics.
        model_subnetworks: The number of subnetworks in the model on all samples.
        genes: The number of their genes.
        paper: The metrics with only the classifier fitted in each fold.
        baselines: The metrics of the baselines, with the row's paired difference from each.
        chance: The metrics that are expected by chance.
        added_value: The Effect of the prediction beside the covariates.
        replicated: With another cohort, the number of subnetworks that replicate there.
        jaccard: The overlap of its genes with those of the same search in that cohort.
        jaccard_random: Its expectation for random sets of these sizes.
    """

    row: int
    options: JsonObject
    significant: int | None
    error: str
    reference: int
    difference: float
    difference_interval: list[float]
    protocol: str
    folds: int
    repeats: int
    samples: int
    model_subnetworks: int
    genes: int
    paper: Metrics
    baselines: dict[str, Metrics]
    chance: Metrics
    added_value: Effect
    replicated: int
    jaccard: float
    jaccard_random: float


class Evaluation(Result):
    """The accuracy of a run. It also has the keys of `Metrics`, for its protocol.

    Attributes:
        run: The run's name.
        cohort: The cohort that was predicted, or several joined by commas.
        outcome: classes, survival or trait.
        label: The column of the outcome; for survival, TIME,EVENT.
        event_within: The time that derived classes from survival, or null.
        positive: The class that was taken as a high risk, or null.
        adjust: The covariates.
        rename: The renamings of columns.
        classes: The class names.
        class_values: The values of the column in each class.
        where: The conditions that selected its samples.
        group: The column of groups, or null.
        batch: The column of batches, or null.
        unrelated_ids: Whether equal ids in the two cohorts were taken as different samples.
        control: The rewired network that was searched as well, or null.
        protocol: nested, paper, frozen or refit.
        classifier: The classifier on the activities.
        features: The subnetworks used of each class and direction, or significant.
        folds: The number of folds.
        repeats: The number of repeats of the folds.
        samples: The number of samples that contribute to the metrics.
        events: For survival, the number of events among them.
        model_subnetworks: The number of subnetworks in the model on all samples.
        genes: The number of their genes.
        subnetworks: For other cohorts, the Replication of each subnetwork; else model_subnetworks.
        auc: For classes, the mean one-vs-all AUC.
        c_index: For survival, Harrell's C.
        correlation: For a trait, Pearson's r.
        effect_name: The meaning of the effects.
        association: The Effect of the prediction alone; for survival, and with covariates.
        added_value: Its Effect beside the covariates.
        cohorts: For each of several held-out cohorts its size, metric, baselines and Effect.
        pooled: Their pooled Effect.
        nested: The metrics with the search repeated in each fold; absent for another cohort.
        paper: The metrics with only the classifier fitted in each fold; likewise.
        baselines: The metrics of top_genes, ridge, rewired (with a control) and clinical (with
            covariates).
        chance: The metrics that are expected by chance.
        verdict: The conclusion in words.
        notes: What was excluded or assumed.
    """

    table_key = "per_class"
    summary_keys = ("run", "cohort", "samples", "verdict")
    run: str
    cohort: str
    outcome: str | None
    label: str
    event_within: float | None
    positive: str | None
    adjust: list[str] | None
    rename: list[str] | None
    classes: list[str]
    class_values: dict[str, list[str]] | None
    where: list[str]
    group: str | None
    batch: str | None
    unrelated_ids: bool | None
    control: str | None
    protocol: str
    classifier: str
    features: int | str
    folds: int
    repeats: int
    samples: int
    events: int | None
    model_subnetworks: int
    genes: int
    subnetworks: list[Replication] | int
    auc: float
    auc_interval: list[float]
    c_index: float
    c_index_interval: list[float]
    correlation: float
    correlation_interval: list[float]
    effect_name: str | None
    association: Effect | None
    added_value: Effect | None
    cohorts: list[dict[str, Any]] | None
    pooled: Effect | None
    nested: Metrics | None
    paper: Metrics | None
    baselines: dict[str, Metrics]
    chance: Metrics
    verdict: str
    notes: list[str]

    @property
    def metric_name(self) -> str:
        """The key of the main metric: auc, c_index or correlation."""
        return next(name for name in METRIC_NAMES if name in self)

    @property
    def table(self) -> pd.DataFrame:
        """The rows of the classes, or else of the cohorts, or else the result as one row."""
        return pd.DataFrame(self.get("per_class") or self.cohorts or [self])


class Enrichment(Result):
    """The over-represented terms of a run.

    Attributes:
        run: The run's name.
        sources: The collections that were tested.
        background: The number of genes that the search could select.
        max_q: The largest q that is listed.
        terms: The terms of single subnetworks.
        run_terms: The terms of all the run's genes together.
        categories: The run's genes in each top-level GO category.
        notes: The coverage of each collection.
    """

    table_key = "terms"
    summary_keys = ("run", "terms", "run_terms")
    run: str
    sources: list[str] | None
    background: int
    max_q: float
    terms: list[EnrichedTerm]
    run_terms: list[EnrichedTerm]
    categories: list[EnrichedTerm]
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """The terms of single subnetworks. It has its columns even if there is no term."""
        return pd.DataFrame(self.terms, columns=list(EnrichedTerm.__annotations__))


class Run(Result):
    """A stored run. It also has a key for each option and parameter that is not null.

    Attributes:
        run: Its name, as is name.
        verdict: The conclusion of the tests in words.
        method: The search method.
        parameters: The method's parameters.
        score_name: The statistic that ranks the subnetworks.
        effect_name: The meaning of the members' effects, such as log2 fold change.
        scores: The table of gene scores that was searched; such a run has no keys for samples.
        cohort: The cohort's name, or several joined by commas.
        cohorts: The names of several cohorts.
        network: The network's name.
        outcome: classes, survival or trait.
        label: The column of the outcome; for survival, TIME,EVENT.
        events: For survival, the number of events.
        classes: The class names; with two, the second is the positive one.
        class_sizes: The number of samples in each class.
        samples: The number of samples used.
        genes: The number of genes that the search could select.
        significant: The number of significant subnetworks; absent if that cannot be tested.
        network_specific: Likewise for network-specific ones.
        subnetworks: The subnetworks by rank.
        evaluations: The stored evaluations, oldest first.
        notes: What was excluded or assumed.
        versions: The versions of netmark and its libraries.
        created: The time at which it was stored.
        enrichment: Its enrichment; only from run and demo.
        report: The report's path; only from run and demo.
        beside: The runs of other methods; only from demo.
    """

    table_key = "subnetworks"
    summary_keys = ("run", "method", "cohort", "network", "verdict")
    run: str
    verdict: str
    method: str
    parameters: JsonObject
    score_name: str
    effect_name: str
    scores: str | None
    cohort: str
    cohorts: list[str] | None
    network: str
    outcome: str | None
    label: str
    events: int | None
    classes: list[str]
    class_sizes: list[int]
    samples: int
    genes: int
    significant: int | None
    network_specific: int | None
    subnetworks: list[Subnetwork]
    evaluations: list[Evaluation]
    notes: list[str]
    versions: list[str]
    created: str
    enrichment: Enrichment | None
    report: str | None
    beside: list[Run] | None


class Members(Result):
    """The genes of one subnetwork, each with its own association with the outcome.

    Attributes:
        run: The run's name.
        rank: The subnetwork's rank.
        effect_name: The meaning of the effects, such as log2 fold change.
        effect_class: The class that they set against the rest, or null.
        members: The gene (its id), symbol, direction, effect, statistic, p and q of each.
    """

    table_key = "members"
    run: str
    rank: int
    effect_name: str
    effect_class: str | None
    members: list[JsonObject]


class Input(Result):
    """A loaded network, cohort, collection or gene table. Keys that do not apply are absent.

    Attributes:
        name: Its name in the store.
        kind: Network, Cohort, Scores or Collection.
        proteins: The number of proteins of a network.
        interactions: The number of its interactions.
        genes: The number of genes.
        samples: The number of samples of a cohort.
        columns: For each column of its sample table, the count of each value.
        statistic: What the z-scores of a table of gene scores were computed from.
        signed: Whether they have a direction.
        complete: False for a list of genes, or a table that was cut to its significant ones.
        terms: The number of terms.
        links: The number of links between terms.
        annotations: The number of pairs of a gene and a term.
        unmatched: The number of ids that name no single gene.
        taxon: NCBI's id of the organism.
        file: The name of the source file.
        options: The read options that were given, as JSON.
        sources: The address, date and hash of each download.
        sha256: The hash of the source.
        notes: What was matched, dropped or assumed.
        counts: The numbers of rows, columns, ids and samples that were matched and dropped.
    """

    summary_keys = ("name", "proteins", "interactions", "genes", "samples", "terms", "annotations")
    name: str | None = None
    kind: str | None = None
    proteins: int | None = None
    interactions: int | None = None
    genes: int | None = None
    samples: int | None = None
    columns: dict[str, dict[str, int]] | None = None
    statistic: str | None = None
    signed: bool | None = None
    complete: bool | None = None
    terms: int | None = None
    links: int | None = None
    annotations: int | None = None
    unmatched: int | None = None
    taxon: int | None = None
    file: str | None = None
    options: str | None = None
    sources: list[str] | None = None
    sha256: str | None = None
    notes: list[str] | None = None
    counts: dict[str, int] | None = None


class Prediction(Result):
    """The predicted outcome of new samples.

    Attributes:
        run: The run's name.
        cohort: The cohort of the samples.
        where: The conditions that selected them.
        scale: training or cohort.
        classes: The class names.
        predictions: Each sample with its class and probabilities; for survival, its risk (a log
            hazard ratio against the median training sample) and group; for a trait, its value.
        notes: What was assumed.
    """

    table_key = "predictions"
    summary_keys = ("run", "cohort", "scale", "predictions")
    run: str
    cohort: str
    where: list[str]
    scale: str
    classes: list[str]
    predictions: list[JsonObject]
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each sample, with a column p(CLASS) for each probability."""
        table = pd.DataFrame(self.predictions)
        if "probabilities" not in table:
            return table
        probabilities = pd.DataFrame(table.pop("probabilities").tolist())
        return table.join(probabilities.rename(columns="p({})".format))


class Sweep(Result):
    """The combinations of a sweep, side by side.

    Attributes:
        varied: The names of the varied options.
        runs: A row for each combination.
        verdict: The conclusion in words.
        notes: What the differences mean, and what was excluded or assumed.
        report: The report's path.
    """

    table_key = "runs"
    summary_keys = ("varied", "runs", "verdict")
    varied: list[str]
    runs: list[SweepRow]
    verdict: str
    notes: list[str]
    report: str

    @property
    def metric_name(self) -> str | None:
        """The key of the main metric, or None if no row has one."""
        return next((name for name in METRIC_NAMES for row in self.runs if name in row), None)

    @property
    def table(self) -> pd.DataFrame:
        """The rows with one value in each cell: a nested key is a column such as paper.auc."""
        rows = []
        for row in self.runs:
            options = {name: row["options"].get(name, "") for name in self.varied}
            options |= {name: "none" for name in options if options[name] is None}
            others = {key: item for key, item in row.items() if key not in ("options", *options)}
            rows.append(options | dict(_flatten_values(others, "")))
        table = pd.DataFrame(rows).dropna(axis=1, how="all").convert_dtypes()
        estimates = [
            f"{name}{suffix}"
            for name in (self.metric_name, "difference")
            for suffix in ("", "_low", "_high")
        ]
        return table.filter(dict.fromkeys(["row", *self.varied, "run", *estimates, *table]))


def _flatten_values(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in values.items():
        if key.endswith("_interval"):
            name = prefix + key.removesuffix("_interval")
            yield from zip((f"{name}_low", f"{name}_high"), value, strict=True)
        elif key == "per_class":
            for metrics in map(dict, value):
                yield from _flatten_values(metrics, f"{prefix}class.{metrics.pop('class')}.")
        elif isinstance(value, Mapping):
            yield from _flatten_values(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


class Comparison(Result):
    """The overlap of the genes of two runs.

    Attributes:
        jaccard: The Jaccard index of their genes.
        jaccard_shuffled: Its mean for the same searches under permuted labels.
        jaccard_shuffled_interval: The middle 95% of those values.
        jaccard_random: Its expectation for random sets of these sizes.
        p: The share of permutations with as large an overlap.
        permutations: The number of permutations.
        seed: Their seed.
        shared_genes: The symbols of the shared genes.
        runs: For each run its size, and the mean t of its best subnetworks in both cohorts.
        verdict: The conclusion in words.
        notes: Whether the runs share samples.
    """

    table_key = "runs"
    summary_keys = ("verdict",)
    jaccard: float
    jaccard_shuffled: float
    jaccard_shuffled_interval: list[float]
    jaccard_random: float
    p: float
    permutations: int
    seed: int
    shared_genes: list[str]
    runs: list[RunSummary]
    verdict: str
    notes: list[str]


class Contents(Result):
    """What a store holds.

    Attributes:
        networks: The name, proteins and interactions of each.
        cohorts: The name, genes and samples of each.
        scores: The name and genes of each table of gene scores.
        runs: The name, status (complete, running or failed), method, inputs and counts of each.
            A complete run has the key replacement while one is running or has failed.
        collections: The name of each.
    """

    table_key = "runs"
    networks: list[JsonObject]
    cohorts: list[JsonObject]
    scores: list[JsonObject]
    runs: list[JsonObject]
    collections: list[JsonObject]


class Neighbors(Result):
    """The proteins near a gene.

    Attributes:
        gene: The gene's symbol.
        network: The network's name.
        neighbors: The id, symbol and hops of each protein, nearest first.
    """

    table_key = "neighbors"
    gene: str
    network: str
    neighbors: list[JsonObject]


class SharedNeighbors(Result):
    """The shared-neighbor indices of a gene.

    Attributes:
        gene: The gene's symbol.
        network: The network's name.
        pairs: The id, symbol, shared, jaccard, kulczynski and tversky of each other protein.
    """

    table_key = "pairs"
    gene: str
    network: str
    pairs: list[JsonObject]


class Deletion(Result):
    """What was deleted.

    Attributes:
        deleted: Its name.
        kind: Network, Cohort, Scores, Collection or Run.
        note: Present if only a failed replacement was deleted, and the complete run remains.
    """

    deleted: str
    kind: str
    note: str


class OutputFile(Result):
    """A written file.

    Attributes:
        file: Its path.
        subnetworks: The number of subnetworks in an export.
    """

    file: str
    subnetworks: int | None = None


class BrowserLink(Result):
    """How to open Neo4j Browser.

    Attributes:
        run: The run that it opens on, or null.
        url: The address.
        username: The login.
        password_file: The file with the private server's password, or null.
        favorites: The path of the written saved queries, or null.
    """

    run: str | None
    url: str
    username: str
    password_file: str | None
    favorites: str | None


class Status(Result):
    """The state of the private server.

    Attributes:
        running: Whether it runs; the keys after home are present only if it does.
        home: The store's directory.
        pid: Its process id.
        uri: Its Bolt address.
        browser: The address of Neo4j Browser.
        username: The login.
        password_file: The file with the password.
        file: The backup that was written or restored.
        bytes: The size of a written backup.
    """

    running: bool
    home: str
    pid: int | None
    uri: str | None
    browser: str | None
    username: str | None
    password_file: str | None
    file: str | None
    bytes: int | None
