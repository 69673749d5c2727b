"""The commands. Each is a method of `Store`, which supplies its options and their help."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
lazy import webbrowser

from netmark.cli.adapter import Command
from netmark.errors import OptionError
from netmark.store import Store
lazy from netmark import results


def show_record(
    store: Store, name: str, rank: int | None = None, unmatched: bool = False
) -> results.Result | list[str]:
    """Call `Store.show`, `Store.members` or `Store.unmatched`.

    Args:
        rank: List the genes of a run's subnetwork with their effects, statistics, p and q.
        unmatched: List the ids of an input that name no single gene.
    """
    if rank is not None:
        if unmatched:
            raise OptionError("Give either `rank`, for a run, or `unmatched`, for an input.")
        return store.members(name, rank)
    return store.unmatched(name) if unmatched else store.show(name)


def run_query(
    store: Store, cypher: str, parameters: Sequence[str] = (), write: bool = False
) -> list[results.JsonObject]:
    text = Path(cypher).read_text("utf-8-sig", "replace") if Path(cypher).is_file() else cypher
    values = dict(map(_parse_parameter, parameters))
    if len(values) < len(parameters):
        raise OptionError("`parameters` gives one name twice. Keep one value.")
    return store.query(text, values, write=write)


def _parse_parameter(text: str) -> tuple[str, object]:
    try:
        name, value = text.split("=", 1)
        return (name[:-1], json.loads(value)) if name.endswith(":") else (name, value)
    except ValueError:
        raise OptionError(f"`parameters` takes NAME=TEXT or NAME:=JSON; got {text!r}.") from None


def open_browser(
    store: Store,
    run: str | None = None,
    favorites: str | None = None,
    replace: bool = False,
    no_open: bool = False,
) -> results.BrowserLink:
    """Call `Store.browse`, and open the address if the output is a terminal.

    Args:
        no_open: Only print the address.
    """
    link = store.browse(run, favorites=favorites, replace=replace)
    if sys.stdout.isatty() and not no_open:
        webbrowser.open(link.url)
    return link


COMMANDS = (
    Command(Store.demo, ""),
    Command(
        Store.run,
        "expression.tsv interactions.tsv --samples samples.tsv --label stage",
        ("expression", "network"),
    ),
    Command(
        Store.discover, "--cohort tumors --label stage --network ppi --method cobalt --name stages"
    ),
    Command(Store.evaluate, "stages --on other --classes early=I+II,late=III", ("run",)),
    Command(
        Store.sweep,
        "--cohort tumors --label stage --network ppi --method cobalt --vary hops=1,2,3",
        has_table=True,
    ),
    Command(Store.predict, "stages --cohort new --scale training", ("run",), has_table=True),
    Command(Store.compare, "stages stages-2", ("run", "other")),
    Command(Store.enrich, "stages", ("run",), has_table=True),
    Command(Store.report, "stages", ("run",)),
    Command(Store.export, "stages --format cx2", ("run",)),
    Command(Store.browse, "stages", ("run",), open_browser),
    Command(Store.load_network, "BIOGRID-ALL.tab3.zip --name biogrid", ("source",)),
    Command(Store.load_cohort, "matrix.tsv --samples clinical.xlsx --name tumors", ("source",)),
    Command(Store.load_scores, "deseq2_results.csv --name treated", ("source",)),
    Command(Store.load_genes, "Mus_musculus.gene_info.gz", ("source",)),
    Command(Store.load_ontology, "go.obo", ("source",)),
    Command(Store.load_annotations, "gene2go.gz", ("source",)),
    Command(Store.load_genesets, "hallmarks.gmt", ("source",)),
    Command(Store.fetch, "GSE14333", ("what",)),
    Command(Store.induce, "biogrid --cohort tumors --name biogrid-measured", ("network",)),
    Command(Store.rewire, "biogrid --name control", ("network",)),
    Command(Store.contents, ""),
    Command(Store.show, "stages", ("name",), show_record),
    Command(Store.delete, "stages", ("name",)),
    Command(Store.neighbors, "TP53 --network biogrid --hops 2", ("gene",)),
    Command(Store.topology, "TP53 MDM2 --network biogrid", ("gene", "other")),
    Command(
        Store.query,
        "'MATCH (g:Gene {symbol: $gene}) RETURN g.name' --param gene=TP53",
        ("cypher",),
        run_query,
        has_table=True,
    ),
    Command(Store.start, ""),
    Command(Store.stop, ""),
    Command(Store.status, ""),
    Command(Store.backup, "store.backup", ("file",)),
    Command(Store.restore, "store.backup", ("file",)),
)
