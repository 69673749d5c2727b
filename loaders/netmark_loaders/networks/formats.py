"""The providers' interaction tables. Every format has the roles `a` and `b` for an edge's ends."""

from netmark_loaders.io.cells import TOTAL_LABEL
from netmark_loaders.io.formats import (
    NON_PHYSICAL_ROWS,
    OTHER_ORGANISM_ROWS,
    RowFilter,
    TableFormat,
)

GENETIC_TYPES = "genetic|synthetic|dosage|phenotypic"
EDGE_ATTRIBUTES = frozendict(
    {
        "score": ".*(score|weight|confidence|probability|likelihood)|prob|pint(eraction)?|avgp",
        "type": "interaction|(interaction|edge|experimentalsystem)?type|relation",
    }
)
"""The names of the optional columns of an edge list, and of the edge attributes of a graph."""

_TAXON_ROLES = ("taxon_a", "taxon_b")
_OTHER_ORGANISM = "with a partner outside taxon {taxon}"

# The two-letter codes are Cytoscape's, for protein-DNA, reaction, genetic and metabolite links.
# A cell that lists several types is physical if one of them is.
PHYSICAL_TYPE_FILTER = RowFilter(
    NON_PHYSICAL_ROWS,
    "whose type is not a physical protein interaction",
    ("type",),
    drop=r"^(pd|pr|rc|cr|gl|pm|mp|gi)$|^(?!.*(\bcomplex\b|(?<!non-)\bphysical\b))"
    rf".*({GENETIC_TYPES}|expression|dna|predicted|catalysis-precedes|chemical|production-of"
    "|consumption|used-to-produce|reacts-with)",
)

BIOGRID = TableFormat(
    "BioGRID",
    {
        "a": "entrezgeneinteractora",
        "b": "entrezgeneinteractorb",
        "type": "experimentalsystemtype",
        "taxon_a": "organism(id)?interactora",
        "taxon_b": "organism(id)?interactorb",
    },
    filters=(
        RowFilter(OTHER_ORGANISM_ROWS, _OTHER_ORGANISM, _TAXON_ROLES, keep="^{taxon}$"),
        RowFilter(NON_PHYSICAL_ROWS, "of genetic interactions", ("type",), keep="physical"),
    ),
    id_label="Entrez",
)
STRING = TableFormat(
    "STRING",
    {"a": "protein1|node1", "b": "protein2|node2", "score": "combinedscore"},
    optional_columns={"id_a": "node1(string|external)id", "id_b": "node2(string|external)id"},
    filters=(
        RowFilter(
            OTHER_ORGANISM_ROWS,
            _OTHER_ORGANISM,
            ("a", "b", "id_a", "id_b"),
            drop=r"^(?!{taxon}\.)\d+\.\w\D",
        ),
    ),
)

# "Molecular association" (MI:2232) and its descendants in the PSI-MI ontology, and its obsolete
# predecessors "aggregation" (MI:0191) and "physical interaction" (MI:0218).
_PHYSICAL_MI_TERMS = """
    0191 0192 0193 0194 0195 0197 0198 0199 0200 0201 0202 0203 0204 0206 0207 0209 0210 0211 0212
    0213 0214 0216 0217 0218 0220 0407 0408 0414 0556 0557 0558 0559 0566 0567 0568 0569 0570 0571
    0572 0701 0844 0871 0881 0882 0883 0902 0910 0914 0915 0945 0971 0985 0986 0987 1027 1126 1127
    1139 1140 1143 1146 1148 1230 1237 1250 1251 1310 1327 1355 2232 2252 2263 2272 2273 2280 2356
"""
_NON_PHYSICAL_MI_NAMES = f"{GENETIC_TYPES}|colocali|proximity|predicted|functional|causal|regulat"
MITAB = TableFormat(
    "MITAB",
    {"a": 0, "b": 1, "taxon_a": 9, "taxon_b": 10, "type": 11, "score": 14},
    optional_columns={
        "alternative_a": 2,
        "alternative_b": 3,
        "alias_a": 4,
        "alias_b": 5,
        "molecule_a": 20,
        "molecule_b": 21,
        "negative": 35,
    },
    row_pattern=r"([^\t]*\t){9,10}taxid:",
    filters=(
        RowFilter(OTHER_ORGANISM_ROWS, _OTHER_ORGANISM, _TAXON_ROLES, keep=r"taxid:{taxon}\b"),
        RowFilter("negative_rows", "that report a negative result", ("negative",), drop="true"),
        RowFilter(
            NON_PHYSICAL_ROWS,
            "with a partner that is not a protein",
            ("molecule_a", "molecule_b"),
            keep=r"MI:032[67]|^-?$",
        ),
        RowFilter(
            NON_PHYSICAL_ROWS,
            "whose PSI-MI type is not a molecular association",
            ("type",),
            keep=rf"MI:({'|'.join(_PHYSICAL_MI_TERMS.split())})"
            rf"|^(?!.*(MI:\d|{_NON_PHYSICAL_MI_NAMES}))",
        ),
    ),
    id_label="Entrez or UniProt",
)
NCBI = TableFormat(
    "NCBI's interactions",
    {"taxon_a": 0, "a": 1, "taxon_b": 5, "b": 6, "id_type_b": 7, "type": 15},
    row_pattern=r"\d+\t\d+\t([^\t]*\t){3}(\d+|-)\t[^\t]*\t(-|[a-z][^\t]*)(\t[^\t]*){10}",
    filters=(
        RowFilter("non_gene_rows", "whose partner is not a gene", ("id_type_b",), keep="^GeneID$"),
        RowFilter(OTHER_ORGANISM_ROWS, _OTHER_ORGANISM, _TAXON_ROLES, keep="^{taxon}$"),
        RowFilter(
            NON_PHYSICAL_ROWS,
            "of genetic interactions",
            ("type",),
            drop=r"^(((synthetic|dosage|phenotypic) [\w ]+|\w+ genetic)(; ?|$))+$",
        ),
    ),
    id_label="Entrez",
)
HPRD = TableFormat(
    "HPRD",
    {"a": 0, "b": 3},
    row_pattern=r"([^\t]+\t\d+\t[^\t]+\t){2}(in vivo|in vitro|yeast 2-hybrid)",
)
HIPPIE = TableFormat(
    "HIPPIE",
    {"name": 0, "a": 1, "b": 3, "score": 4},
    row_pattern=r"([^\t]*\t){5}(experiments|pmids|sources):",
    filters=(RowFilter("non_gene_rows", "of totals", ("name",), drop=f"^{TOTAL_LABEL}$"),),
    id_label="Entrez",
)

PROVIDER_FORMATS = frozendict(
    biogrid=BIOGRID, string=STRING, mitab=MITAB, ncbi=NCBI, hprd=HPRD, hippie=HIPPIE
)
