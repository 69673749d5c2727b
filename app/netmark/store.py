"""The Python API. Each method of `Store` validates its options and calls one workflow."""

import difflib
import inspect
from annotationlib import Format
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, Unpack

lazy import networkx as nx
lazy import pandas as pd
lazy from py2neo import Subgraph

from netmark.defaults import (
    DEFAULT_MAX_OVERLAP,
    DEFAULT_MAX_Q,
    DEFAULT_SEED,
    DEFAULT_TOP,
)
from netmark.docstrings import complete_arguments
from netmark.errors import OptionError
lazy from netmark import results
lazy from netmark.data.classes import ClassSpecification
lazy from netmark.graph.connection import Graph
lazy from netmark.methods.base import AnyMethod
lazy from netmark.methods.parameters import MethodParameters
lazy from netmark.methods.registry import create_method
lazy from netmark.model.transformer import SubnetworkTransformer
lazy from netmark.options import (
    ClassifierName,
    CohortReadOptions,
    EnrichmentOptions,
    EvaluationOptions,
    ExecutionOptions,
    FeatureRule,
    NetworkReadOptions,
    ProtocolName,
    SampleSelection,
    SampleShift,
    ScoresReadOptions,
    SearchOptions,
    to_names,
)
lazy from netmark.workflows import (
    browse,
    catalog,
    compare,
    database,
    derive,
    discover,
    discover_scores,
    enrich,
    evaluate,
    explore,
    export,
    fetch,
    load,
    pipeline,
    predict,
    sweep,
    sweep_grid,
    transformer,
)
lazy from netmark.workflows.database import StoreLocation
lazy from netmark.workflows.report import write_report
lazy from netmark_loaders.options import MatrixFormat, NetworkFormat, ValueScale
lazy from netmark_loaders.tables import Source

type Conditions = str | Sequence[str] | Mapping[str, object]
type CountOrAll = int | Literal["all"] | None


@complete_arguments
class Store:
    """A netmark store, with a method for each command.

    It connects at first use. `close`, or the end of a `with` block, closes the connection.
    """

    def __init__(
        self,
        home: str | Path | None = None,
        *,
        uri: str | None = None,
        auth: tuple[str, str] | None = None,
        database: str | None = None,
    ) -> None:
        """Choose a server: that of `home` or `uri`, else NEO4J_URI, else that of the default home.

        Args:
            home: The directory of a private server.
            uri: The Bolt address of another server.
            auth: Its username and password; by default NEO4J_USERNAME and NEO4J_PASSWORD.
            database: Its database; by default NEO4J_DATABASE.
        """
        self._location = StoreLocation.from_options(home, uri, auth, database)
        self._open_graph: Graph | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def graph(self) -> Graph:
        if self._open_graph is None:
            self._open_graph = database.open_store(self._location)
        return self._open_graph

    def close(self) -> None:
        """Close the connection. The server keeps running."""
        if self._open_graph is not None:
            self._open_graph.close()
            self._open_graph = None

    def load_cohort(
        self,
        source: Source,
        name: str | None = None,
        *,
        samples: Source | Sequence[Source] = (),
        platform: Source | None = None,
        values: ValueScale | None = None,
        id_type: str | None = None,
        keep_labels: str | Sequence[str] | None = None,
        format: MatrixFormat | None = None,
        header_row: int | None = None,
        sample_columns: str | None = None,
        missing_value: float | None = None,
        join_on: str | None = None,
        taxon: int | None = None,
        replace: bool = False,
    ) -> results.Input:
        """Load an expression matrix with its sample table.

        Args:
            source: The file, compressed or not; in Python also a DataFrame.
            name: Its name in the store; by default that of the file.
            samples: A table with a row for each sample, or a CLS file; may be repeated.
            platform: A table from probes to genes, such as GEO's GPL file.
            values: log, linear, ratios, counts or log-counts; by default inferred from the values.
            id_type: entrez, symbol, ensembl, uniprot or given; by default recognized from the ids.
            keep_labels: Placeholders such as NA that are classes here.
            format: matrix, transposed, long, gct or geo; by default inferred from the content.
            header_row: The line number of the header, or 0 for none; by default inferred.
            sample_columns: Patterns for the columns that are samples, such as 'LFQ*' or 'c*,t*'.
            missing_value: The number that means not measured, or nan for none; by default inferred.
            join_on: The sample table's column of sample ids; by default the best match.
            taxon: NCBI's id of the organism, such as 10090.
            replace: Overwrite what has this name.
        """
        options = CohortReadOptions.from_arguments(locals())
        return load.load_cohort(self.graph, source, name, replace, taxon, options)

    def load_network(
        self,
        source: Source | nx.Graph,
        name: str | None = None,
        *,
        min_score: float | None = None,
        channel: str | None = None,
        all_evidence: bool = False,
        columns: str | Sequence[str] | None = None,
        aliases: Source | None = None,
        format: NetworkFormat | None = None,
        header_row: int | None = None,
        id_type: str | None = None,
        taxon: int | None = None,
        replace: bool = False,
    ) -> results.Input:
        """Load protein interactions.

        Args:
            source: The file, compressed or not; in Python also a DataFrame or a NetworkX graph.
            min_score: The lowest score to keep; 700 for STRING.
            channel: The STRING evidence channel that `min_score` applies to.
            all_evidence: Also keep interactions that are not physical.
            columns: The two columns of ids, and optionally one of scores: A,B or A,B,SCORE.
            aliases: STRING's aliases or info file, for its protein ids.
            format: edges, adjacency, sif, biogrid, string, mitab, ncbi, hprd, hippie, graphml or
                cx2; by default inferred from the content.
        """
        options = NetworkReadOptions.from_arguments(locals())
        return load.load_network(self.graph, source, name, replace, taxon, options)

    def load_scores(
        self,
        source: Source,
        name: str | None = None,
        *,
        columns: str | Sequence[str] | None = None,
        id_type: str | None = None,
        taxon: int | None = None,
        replace: bool = False,
    ) -> results.Input:
        """Load gene scores: a limma, DESeq2 or edgeR table, a .rnk file, p-values or a gene list.

        Args:
            columns: GENE,STATISTIC or GENE,P_VALUE,SIGN; by default recognized by their names.
        """
        options = ScoresReadOptions.from_arguments(locals())
        return load.load_scores(self.graph, source, name, replace, taxon, options)

    def load_genes(self, source: Source, *, taxon: int | None = None) -> results.Input:
        """Load a newer gene table, or another organism's. Stored inputs do not change."""
        return load.load_genes(self.graph, source, taxon)

    def load_ontology(
        self, source: Source, name: str = "GO", *, replace: bool = False
    ) -> results.Input:
        """Load an ontology (OBO).

        Args:
            name: The collection of terms that it belongs to.
        """
        return load.load_ontology(self.graph, source, name, replace)

    def load_annotations(
        self,
        source: Source,
        name: str = "GO",
        *,
        id_type: str | None = None,
        taxon: int | None = None,
        replace: bool = False,
    ) -> results.Input:
        """Load the GO terms of genes (GAF or gene2go).

        Args:
            name: The collection of terms that they belong to.
        """
        return load.load_annotations(self.graph, source, name, replace, taxon, id_type)

    def load_genesets(
        self,
        source: Source,
        name: str | None = None,
        *,
        id_type: str | None = None,
        taxon: int | None = None,
        replace: bool = False,
    ) -> results.Input:
        """Load gene sets (GMT) as a collection of their own."""
        return load.load_genesets(self.graph, source, name, replace, taxon, id_type)

    def fetch(
        self,
        what: str,
        *,
        name: str | None = None,
        url: str | None = None,
        refresh: bool = False,
        samples: Source | Sequence[Source] = (),
        platform: Source | None = None,
        values: ValueScale | None = None,
        keep_labels: str | Sequence[str] | None = None,
        format: MatrixFormat | NetworkFormat | None = None,
        header_row: int | None = None,
        sample_columns: str | None = None,
        missing_value: float | None = None,
        join_on: str | None = None,
        min_score: float | None = None,
        channel: str | None = None,
        all_evidence: bool = False,
        columns: str | Sequence[str] | None = None,
        aliases: Source | None = None,
        id_type: str | None = None,
        taxon: int | None = None,
        replace: bool = False,
    ) -> results.Input:
        """Download public data and load it.

        Args:
            what: A GEO series, or genes, go, biogrid or string.
            name: Its name in the store; by default `what`.
            url: A mirror, or the address of the file itself.
            refresh: Download it even if it is cached.
            format: The format of the file at `url`, as for a cohort or a network.
        """
        cohort_options = CohortReadOptions.from_arguments(locals())
        network_options = NetworkReadOptions.from_arguments(locals())
        request = fetch.FetchRequest(
            what, name, url, taxon, refresh, replace, cohort_options, network_options
        )
        return fetch.fetch_input(self.graph, request)

    def induce(
        self, network: str, cohorts: str | Sequence[str], name: str, *, replace: bool = False
    ) -> results.Input:
        """Restrict a network to the genes that cohorts measure.

        Args:
            network: A network in the store.
            cohorts: A cohort in the store; may be repeated.
            name: The name of the new network.
        """
        return derive.induce_network(self.graph, network, to_names(cohorts), name, replace)

    def rewire(
        self, network: str, name: str, *, seed: int = DEFAULT_SEED, replace: bool = False
    ) -> results.Input:
        """Make a control network with the same degrees and random partners.

        Args:
            name: The name of the new network.
            seed: The seed of all random numbers.
        """
        seed = SearchOptions(seed=seed).seed
        return derive.rewire_network(self.graph, network, name, seed, replace)

    def discover(
        self,
        cohort: str | Sequence[str] = (),
        label: str | None = None,
        network: str | None = None,
        *,
        scores: str | None = None,
        survival: str | Sequence[str] | None = None,
        event_within: float | None = None,
        trait: str | None = None,
        positive: str | None = None,
        adjust: str | Sequence[str] | None = None,
        rename: Conditions = (),
        unrelated_ids: bool = False,
        method: str | AnyMethod | None = None,
        name: str | None = None,
        replace: bool = False,
        note: str | None = None,
        classes: ClassSpecification = None,
        where: Conditions = (),
        group: str | None = None,
        batch: str | None = None,
        sample_shift: SampleShift | None = None,
        top: CountOrAll = DEFAULT_TOP,
        max_overlap: float = DEFAULT_MAX_OVERLAP,
        permutations: int | None = None,
        seed: int = DEFAULT_SEED,
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
        **parameters: Unpack[MethodParameters],
    ) -> results.Run:
        """Search for subnetworks, test them against permutations, and store them as a run.

        Args:
            cohort: A cohort in the store; may be repeated for one search over several.
            label: The outcome as classes: a column of the sample table.
            network: A network in the store; required.
            scores: A table of gene scores in the store, to search instead of a cohort.
            survival: The outcome as survival: the columns TIME,EVENT.
            event_within: Derive the classes event and event_free from `survival` at this time.
            trait: The outcome as a number: a column of the sample table.
            positive: The class to set against the rest, such as the cases.
            adjust: Numeric or categorical covariates: COLUMN,COLUMN.
            rename: Read a column under another name: OLD=NEW or COHORT:OLD=NEW; may be repeated.
            unrelated_ids: Equal ids in two cohorts are different samples.
            method: The search: active (the default), signed, cobalt, greedy or affinity.
            name: The run's name; by default COHORT-METHOD, with a number if that is taken.
            note: A remark for the readers of the report.
            classes: Keep or merge classes: A,B or early=A+B,late=C+D.
            where: Keep the samples with COLUMN=VALUE, COLUMN=A+B, or a comparison such as
                age>50 or site!=lung; may be repeated.
            group: The column of patients, or none; by default one so named, if it has repeats.
            batch: The column of batches to center and to permute within.
            sample_shift: center (subtract each sample's median offset) or keep; by default a shift
                of whole samples with the outcome is an error.
            top: The number of subnetworks to keep of each class and direction, or all.
            max_overlap: Drop a subnetwork with this Jaccard overlap with a better one.
            permutations: The number of permutations for each null; 0 skips the tests. By default up
                to 999 for active and 100 otherwise, until every verdict is settled.
            jobs: The number of threads; by default all cores.
            scheduler: The address of a Dask scheduler to run on.
            max_memory: The GB of memory to use; by default what is available.
            parameters: The method's parameters, such as `hops=2`.
        """
        if bool(cohort) == (scores is not None):
            raise OptionError("Give either a `cohort` or `scores`.")
        request = _create_discovery_request(locals(), parameters, has_samples=scores is None)
        if network is None:
            raise OptionError("Give a `network`.")
        if scores is not None:
            return discover_scores.discover_modules(self.graph, scores, network, request)
        return discover.discover_subnetworks(self.graph, to_names(cohort), network, request)

    def evaluate(
        self,
        run: str,
        *,
        on: str | Sequence[str] | None = None,
        adjust: str | Sequence[str] | None = None,
        control: str | None = None,
        protocol: ProtocolName | None = None,
        classifier: ClassifierName | None = None,
        features: FeatureRule | None = None,
        folds: int | None = None,
        repeats: int | None = None,
        label: str | None = None,
        survival: str | Sequence[str] | None = None,
        event_within: float | None = None,
        trait: str | None = None,
        positive: str | None = None,
        rename: Conditions = (),
        classes: ClassSpecification = None,
        where: Conditions = (),
        group: str | None = None,
        batch: str | None = None,
        unrelated_ids: bool = False,
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
    ) -> results.Evaluation:
        """Measure how well a run predicts, beside single genes, and store the metrics.

        The options of the outcome and the samples describe the cohorts of `on`; by default these
        have the run's outcome. A run on several cohorts leaves one cohort out at a time.

        Args:
            run: The name of a run.
            on: Another cohort to test the model and each subnetwork on; may be repeated.
            adjust: The covariates that the prediction has to add to, or none; by default the run's.
            positive: The class of the run that means a higher risk, to test it on `survival`.
            control: A rewired network to search as well.
            protocol: nested (the default) or paper; with `on`, frozen (the default) or refit.
            classifier: shrunk (the default), logistic, lda or bayes.
            features: The number of subnetworks to use of each class and direction, or significant
                for the first paper's rule.
            folds: The number of folds: 10, or 5 for refit.
            repeats: The number of repeats of the folds: 1, or 10 for refit.
        """
        request = evaluate.EvaluationRequest(
            EvaluationOptions.from_arguments(locals()),
            ExecutionOptions.from_arguments(locals()),
            SampleSelection.from_arguments({**locals(), "sample_shift": None}),
            to_names(on or ()),
            label,
            control,
            unrelated_ids,
        )
        return evaluate.evaluate_run(self.graph, run, request)

    def sweep(
        self,
        cohort: str | Sequence[str] = (),
        label: str | None = None,
        network: str | None = None,
        *,
        vary: sweep_grid.Variations,
        name: str | None = None,
        report: str | Path | None = None,
        replace: bool = False,
        note: str | None = None,
        survival: str | Sequence[str] | None = None,
        event_within: float | None = None,
        trait: str | None = None,
        positive: str | None = None,
        adjust: str | Sequence[str] | None = None,
        rename: Conditions = (),
        unrelated_ids: bool = False,
        method: str | AnyMethod | None = None,
        classes: ClassSpecification = None,
        where: Conditions = (),
        group: str | None = None,
        batch: str | None = None,
        sample_shift: SampleShift | None = None,
        top: CountOrAll = DEFAULT_TOP,
        max_overlap: float = DEFAULT_MAX_OVERLAP,
        permutations: int = 0,
        seed: int = DEFAULT_SEED,
        control: str | None = None,
        protocol: ProtocolName | None = None,
        classifier: ClassifierName | None = None,
        features: FeatureRule | None = None,
        folds: int | None = None,
        repeats: int | None = None,
        on: str | Sequence[str] | None = None,
        on_label: str | None = None,
        on_survival: str | Sequence[str] | None = None,
        on_event_within: float | None = None,
        on_trait: str | None = None,
        on_positive: str | None = None,
        on_rename: Conditions = (),
        on_classes: ClassSpecification = None,
        on_where: Conditions = (),
        on_group: str | None = None,
        on_batch: str | None = None,
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
        **parameters: Unpack[MethodParameters],
    ) -> results.Sweep:
        """Discover and evaluate with each combination of options, and compare them in a report.

        An option applies to the combinations whose method or protocol has it. A repeated sweep
        reuses the combinations that are complete.

        Args:
            vary: An option with its values, as OPTION=A,B,C; may be repeated. In Python also a
                dict of lists.
            name: The name of the report, and the start of the runs' names.
            report: The report's file; by default NAME.html.
            replace: Overwrite the report's file.
            permutations: The number of permutations for each null; by default 0, for no tests.
            on_label: The `label` of the cohorts of `on`; by default they have the same outcome.
            on_survival: Their `survival`.
            on_event_within: Their `event_within`.
            on_trait: Their `trait`.
            on_positive: The class that means a higher risk, to test it on `on_survival`.
            on_rename: Their `rename`; may be repeated.
            on_classes: Their `classes`.
            on_where: Their `where`; may be repeated.
            on_group: Their `group`.
            on_batch: Their `batch`.
        """
        arguments = {**locals(), **parameters}
        _check_keywords(parameters)
        signature = inspect.signature(Store.sweep, annotation_format=Format.STRING)
        defaults = {key: item.default for key, item in signature.parameters.items()}
        variations = sweep_grid.parse_variations(vary, arguments, defaults)
        combinations = sweep_grid.list_combinations(arguments, variations)
        request = sweep.SweepRequest(list(variations), combinations, name, report, replace)
        return sweep.run_sweep(self.graph, request)

    def predict(
        self,
        run: str,
        cohort: str,
        scale: Literal["training", "cohort"] | None = None,
        *,
        where: Conditions = (),
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
    ) -> results.Prediction:
        """Predict the classes, risks or trait values of new samples.

        A run from before netmark 0.4 is calibrated in five folds at its first prediction.

        Args:
            cohort: The cohort of new samples; they need no labels.
            scale: training (the same platform) or cohort (the same mix of outcomes); required.
        """
        selection = SampleSelection.model_validate({"where": where})
        execution = ExecutionOptions.from_arguments(locals())
        return predict.predict_samples(self.graph, run, cohort, scale, selection, execution)

    def compare(
        self,
        run: str,
        other: str,
        *,
        permutations: int = 20,
        seed: int = DEFAULT_SEED,
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
    ) -> results.Comparison:
        """Test whether two runs share more genes than they would with permuted labels.

        Args:
            other: The name of another run.
            permutations: The number of label permutations.
        """
        options = SearchOptions(permutations=permutations, seed=seed)
        execution = ExecutionOptions.from_arguments(locals())
        return compare.compare_runs(self.graph, (run, other), options, execution)

    def enrich(
        self, run: str, *, sources: str | Sequence[str] = (), max_q: float = DEFAULT_MAX_Q
    ) -> results.Enrichment:
        """Find and store the GO terms and gene sets of a run's subnetworks.

        Args:
            sources: A collection of terms; may be repeated. By default all for the organism.
            max_q: Keep the terms with at most this q.
        """
        options = EnrichmentOptions.from_arguments(locals())
        return enrich.enrich_run(self.graph, run, options)

    def run(
        self,
        expression: Source,
        network: Source | nx.Graph,
        label: str | None = None,
        *,
        survival: str | Sequence[str] | None = None,
        event_within: float | None = None,
        trait: str | None = None,
        positive: str | None = None,
        adjust: str | Sequence[str] | None = None,
        method: str | AnyMethod | None = None,
        name: str | None = None,
        report: str | Path | None = None,
        replace: bool = False,
        note: str | None = None,
        samples: Source | Sequence[Source] = (),
        platform: Source | None = None,
        values: ValueScale | None = None,
        id_type: str | None = None,
        keep_labels: str | Sequence[str] | None = None,
        format: MatrixFormat | None = None,
        header_row: int | None = None,
        sample_columns: str | None = None,
        missing_value: float | None = None,
        join_on: str | None = None,
        score_columns: str | Sequence[str] | None = None,
        network_id_type: str | None = None,
        network_format: NetworkFormat | None = None,
        network_header_row: int | None = None,
        min_score: float | None = None,
        channel: str | None = None,
        all_evidence: bool = False,
        columns: str | Sequence[str] | None = None,
        aliases: Source | None = None,
        taxon: int | None = None,
        classes: ClassSpecification = None,
        where: Conditions = (),
        group: str | None = None,
        batch: str | None = None,
        sample_shift: SampleShift | None = None,
        top: CountOrAll = DEFAULT_TOP,
        max_overlap: float = DEFAULT_MAX_OVERLAP,
        permutations: int | None = None,
        seed: int = DEFAULT_SEED,
        protocol: Literal["nested", "paper"] | None = None,
        classifier: ClassifierName | None = None,
        features: FeatureRule | None = None,
        folds: int | None = None,
        repeats: int | None = None,
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
        **parameters: Unpack[MethodParameters],
    ) -> results.Run:
        """Go from files to a report: load, discover, evaluate and enrich.

        Without `label`, `survival` or `trait`, the first file is a table of gene scores. An input
        that is already in the store is used again.

        Args:
            expression: A matrix of genes or probes x samples, or a table of gene scores.
            network: A file of interactions, or a network in the store.
            name: The run's name; by default COHORT-METHOD, with a number if that is taken.
            report: The report's file; by default RUN.html.
            replace: Overwrite the run of this name, and the report's file.
            score_columns: The `columns` of a table of gene scores.
            network_id_type: The `id_type` of the network.
            network_format: The `format` of the network.
            network_header_row: The `header_row` of the network.
            protocol: nested (the default) or paper.
        """
        cohort_options = CohortReadOptions.from_arguments(locals())
        has_outcome = any(value is not None for value in (label, survival, trait))
        has_samples = has_outcome or bool(cohort_options.get_changed_values().keys() - {"id_type"})
        discovery = _create_discovery_request(locals(), parameters, has_samples)
        options = EvaluationOptions.from_arguments(locals())
        evaluations = [evaluate.EvaluationRequest(options, discovery.execution, SampleSelection())]
        if not has_samples:
            discover.refuse_sample_options(options.get_changed_values())
            evaluations = []
        files = pipeline.InputFiles(
            expression,
            network,
            cohort_options,
            ScoresReadOptions(columns=score_columns, id_type=id_type),
            NetworkReadOptions.from_arguments(locals(), prefix="network_"),
            taxon,
        )
        request = pipeline.PipelineRequest(discovery, evaluations, report, replace)
        return pipeline.run_pipeline(self.graph, files, request)

    def demo(
        self,
        *,
        report: str | Path | None = None,
        replace: bool = False,
        jobs: CountOrAll = None,
        scheduler: str | None = None,
        max_memory: float | None = None,
    ) -> results.Run:
        """Run everything on an excerpt of TCGA's colorectal tumors.

        It marks the molecular subtypes of the colon tumors, and tests on the rectal ones.

        Args:
            replace: Overwrite the report's file.
        """
        execution = ExecutionOptions.from_arguments(locals())
        return pipeline.run_demo(self.graph, report, replace, execution)

    def transformer(
        self,
        network: str,
        genes: Iterable[object],
        *,
        method: str | AnyMethod | None = None,
        top: CountOrAll = DEFAULT_TOP,
        max_overlap: float = DEFAULT_MAX_OVERLAP,
        seed: int = DEFAULT_SEED,
        **parameters: Unpack[MethodParameters],
    ) -> SubnetworkTransformer:
        """Create a scikit-learn transformer whose `fit` searches.

        Args:
            genes: The columns of X, as ids of any type.
        """
        options = SearchOptions.from_arguments({**locals(), "permutations": 0})
        instance = _create_method(method, parameters)
        return transformer.create_transformer(
            self.graph, self._location, network, genes, instance, options
        )

    def report(
        self, run: str, file: str | Path | None = None, *, replace: bool = False
    ) -> results.OutputFile:
        """Write a run's report: one HTML file that works offline.

        Args:
            file: The file to write; by default it is named after the run.
            replace: Overwrite the file even if it is not an unedited output of this run.
        """
        return write_report(self.graph, run, file, replace)

    def export(
        self,
        run: str,
        format: Literal["tsv", "members", "gmt", "graphml", "cx2", "activity"],
        file: str | Path | None = None,
        *,
        rank: int | None = None,
        replace: bool = False,
    ) -> results.OutputFile:
        """Write a run's subnetworks for other tools.

        Args:
            format: tsv (a row for each subnetwork), members (a row for each of their genes), gmt,
                graphml, cx2 or activity.
            rank: Only the subnetwork of this rank.
            replace: Overwrite the file even if it is not an unedited output of this run.
        """
        return export.export_run(self.graph, run, format, file, rank, replace)

    def activity(self, run: str, rank: int | None = None) -> pd.DataFrame:
        """Return the run's samples x subnetworks, with columns subnetwork_1, subnetwork_2, ..."""
        return export.read_activities(self.graph, run, rank)

    def to_networkx(self, run: str, rank: int | None = None) -> nx.Graph:
        """Return one subnetwork or the union of all, with gene ids as nodes.

        A node has a symbol, a description, its degree in the whole network, its role (seed, member
        or bridge), and the ranks that it is a member_of or a bridge_in.
        """
        return export.to_networkx(self.graph, run, rank)

    def to_py2neo(self, run: str, rank: int | None = None) -> Subgraph:
        """Return a py2neo Subgraph of the run, its subnetworks and their proteins."""
        return export.to_py2neo(self.graph, run, rank)

    def browse(
        self, run: str | None = None, *, favorites: str | Path | None = None, replace: bool = False
    ) -> results.BrowserLink:
        """Open Neo4j Browser on a run's best subnetworks; in Python, return the address.

        Args:
            run: The name of a run; by default the newest.
            favorites: Write the saved queries to this zip file, for Browser.
            replace: Overwrite that file even if it has other content.
        """
        return browse.get_browser_link(self.graph, run, favorites, replace)

    def contents(self) -> results.Contents:
        """List the networks, cohorts, runs and collections in the store."""
        return catalog.list_contents(self.graph)

    def show(self, name: str) -> results.Run | results.Input:
        """Show a network, a cohort or a collection, or a run with its results.

        Args:
            name: A name in the store.
        """
        return catalog.show_record(self.graph, name)

    def members(self, run: str, rank: int) -> results.Members:
        """List the genes of a subnetwork with their directions, effects and tests.

        Args:
            rank: The subnetwork's rank.
        """
        return catalog.list_members(self.graph, run, rank)

    def unmatched(self, name: str) -> list[str]:
        """List the ids of an input that name no single gene.

        Args:
            name: A network or cohort in the store.
        """
        return catalog.list_unmatched_ids(self.graph, name)

    def delete(self, name: str) -> results.Deletion:
        """Delete a run, or an input that no run uses.

        Args:
            name: A name in the store.
        """
        return catalog.delete_record(self.graph, name)

    def neighbors(self, gene: str, network: str, hops: int = 1) -> results.Neighbors:
        """List the proteins near a gene.

        Args:
            gene: A symbol or an id.
            hops: The largest distance.
        """
        return explore.find_neighbors(self.graph, gene, network, hops)

    def topology(
        self, gene: str, network: str, other: str | None = None
    ) -> results.SharedNeighbors:
        """Compute a gene's shared-neighbor indices.

        Args:
            other: A second gene; by default all within two hops.
        """
        return explore.compute_indices(self.graph, gene, network, other)

    def query(
        self, cypher: str, parameters: Mapping[str, object] | None = None, *, write: bool = False
    ) -> list[results.JsonObject]:
        """Run Cypher, read-only by default, and return its rows.

        Args:
            cypher: Cypher or the name of a saved query; in the CLI also a file.
            parameters: The query's parameters; in the CLI NAME=TEXT or NAME:=JSON, which
                may be repeated.
            write: Allow the query to change the graph.
        """
        return explore.run_query(self.graph, cypher, parameters or {}, write)

    def start(self) -> results.Status:
        """Start the private server. Any command that needs it does so too."""
        self.close()
        return database.start_server(self._location)

    def stop(self) -> results.Status:
        """Stop the private server. The data remain."""
        self.close()
        return results.Status.from_mappings(self._location.get_private_server().stop_server())

    def status(self) -> results.Status:
        """Show whether and where the private server runs."""
        return results.Status.from_mappings(self._location.get_private_server().get_status())

    def backup(self, file: str | Path, *, replace: bool = False) -> results.Status:
        """Write the whole store to one file. The server is down meanwhile.

        Args:
            file: The backup.
            replace: Overwrite the file.
        """
        self.close()
        return database.back_up_store(self._location, Path(file), replace)

    def restore(self, file: str | Path, *, replace: bool = False) -> results.Status:
        """Fill an empty store from a backup.

        Args:
            file: The backup.
            replace: Destroy the contents of a store that is not empty.
        """
        self.close()
        return database.restore_store(self._location, Path(file), replace)


def _create_method(method: str | AnyMethod | None, parameters: MethodParameters) -> AnyMethod:
    _check_keywords(parameters)
    return create_method(method, parameters)


def _check_keywords(parameters: MethodParameters) -> None:
    """A keyword that no method has is a TypeError, as for any explicit signature."""
    for name in parameters.keys() - MethodParameters.__optional_keys__:
        keywords = [*Store.run.__code__.co_varnames, *MethodParameters.__optional_keys__]
        hints = [
            f" Did you mean {match!r}?" for match in difflib.get_close_matches(name, keywords, 1)
        ]
        raise TypeError(f"Unexpected keyword argument {name!r}.{''.join(hints)}")


def _create_discovery_request(
    arguments: Mapping[str, Any], parameters: MethodParameters, has_samples: bool
) -> discover.DiscoveryRequest:
    method = _create_method(arguments["method"], parameters)
    if arguments["permutations"] is None:
        arguments = {**arguments, **method.get_default_tests()}
    return discover.DiscoveryRequest(
        label=arguments["label"],
        method=method,
        samples=SampleSelection.from_arguments(arguments),
        search=SearchOptions.from_arguments(arguments),
        execution=ExecutionOptions.from_arguments(arguments),
        name=arguments["name"],
        replace=arguments["replace"],
        note=arguments["note"],
        unrelated_ids=arguments.get("unrelated_ids", False),
        has_samples=has_samples,
    )
