"""The paths of the demo files, an excerpt of TCGA colorectal tumors. See data/README.md."""

from pathlib import Path

_DATA_DIRECTORY = Path(__file__).parent / "data"

EXPRESSION = _DATA_DIRECTORY / "demo_expression.tsv.gz"
SAMPLES = _DATA_DIRECTORY / "demo_samples.tsv"
NETWORK = _DATA_DIRECTORY / "demo_network.tsv.gz"
ONTOLOGY = _DATA_DIRECTORY / "demo_go.obo.gz"
ANNOTATIONS = _DATA_DIRECTORY / "demo_gene2go.tsv.gz"
