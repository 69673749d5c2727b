"""The addresses of the public data providers, and the files to fetch from each."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from netmark_loaders.errors import InputError
from netmark_loaders.identifiers.gene_table import HUMAN_TAXON
from netmark_loaders.io.delimited import read_preview
from netmark_loaders.io.downloads import Download as Download
from netmark_loaders.io.downloads import Downloader, RemoteFileNotFoundError, redact_url
from netmark_loaders.io.files import InputFile
from netmark_loaders.io.formats import SPECIES_BY_STRAIN
from netmark_loaders.samples.geo import is_series_matrix, parse_series_samples

_NCBI_FILES = "https://ftp.ncbi.nlm.nih.gov"
_GEO_SITE = "https://www.ncbi.nlm.nih.gov/geo"
_STRING_URL = "https://stringdb-downloads.org/download/{0}.v12.5/{{species}}.{0}.v12.5.txt.gz"
_GENE_INFO_PATHS = frozendict(
    {
        9606: "Mammalia/Homo_sapiens",
        10090: "Mammalia/Mus_musculus",
        10116: "Mammalia/Rattus_norvegicus",
        7955: "Non-mammalian_vertebrates/Danio_rerio",
        7227: "Invertebrates/Drosophila_melanogaster",
        6239: "Invertebrates/Caenorhabditis_elegans",
        559292: "Fungi/Saccharomyces_cerevisiae",
        3702: "Plants/Arabidopsis_thaliana",
    }
)
SOURCES = frozendict(
    {
        "genes": {"genes": _NCBI_FILES + "/gene/DATA/GENE_INFO/{gene_info}.gene_info.gz"},
        "go": {
            "ontology": "https://purl.obolibrary.org/obo/go/go-basic.obo",
            "annotations": _NCBI_FILES + "/gene/DATA/gene2go.gz",
        },
        "biogrid": {
            "network": "https://downloads.thebiogrid.org/Download/BioGRID/Latest-Release/"
            "BIOGRID-ALL-LATEST.tab3.zip"
        },
        "string": {
            "network": _STRING_URL.format("protein.physical.links.detailed"),
            "aliases": _STRING_URL.format("protein.info"),
        },
        "string-functional": {
            "network": _STRING_URL.format("protein.links.detailed"),
            "aliases": _STRING_URL.format("protein.info"),
        },
    }
)


def fetch_files(
    what: str,
    *,
    cache: Path,
    taxon: int = HUMAN_TAXON,
    url: str | None = None,
    refresh: bool = False,
    progress: bool = False,
) -> dict[str, Download]:
    """Download the files of a GEO series or of one of `SOURCES`, and return them by role.

    The first role is the main file, and the others are keywords of its reader. A series has
    `cohort`, with `platform` for a microarray or `samples` for RNA-seq.

    Args:
        what: A series accession or a key of `SOURCES`.
        cache: The directory that stores the files.
        taxon: The organism, for the sources that have one file per organism.
        url: A mirror that replaces the providers' hosts, or the URL of the main file, which is
            then the only one fetched.
        refresh: Download the files even if they are cached.
        progress: Show a progress bar on standard error.
    """
    accession = re.fullmatch(r"GSE\d+(-GPL\d+)?", what.strip().upper())
    templates = {"cohort": ""} if accession else SOURCES.get(what.strip().lower())
    if templates is None:
        raise InputError(
            f"Cannot fetch {what!r}. Name a GEO series such as GSE14333, or one of "
            f"{', '.join(SOURCES)}."
        )
    if url and urlsplit(url).scheme not in ("http", "https"):
        raise InputError(f"`url` must start with http:// or https://; got {redact_url(url)!r}.")
    if url and _is_file_url(url):
        main_role = next(iter(templates))
        return {main_role: Downloader(cache, None, refresh, progress).fetch_file(url)}
    downloader = Downloader(cache, url, refresh, progress)
    if accession:
        return _fetch_series(downloader, accession[0])
    gene_info = _GENE_INFO_PATHS.get(taxon, "All_Data")
    species = SPECIES_BY_STRAIN.get(taxon, taxon)
    return {
        role: downloader.fetch_file(template.format(gene_info=gene_info, species=species))
        for role, template in templates.items()
    }


def _is_file_url(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.query or Path(parts.path).suffix) and not url.endswith("/")


def _fetch_series(downloader: Downloader, name: str) -> dict[str, Download]:
    matrix = _fetch_series_matrix(downloader, name)
    preview = read_preview(InputFile(matrix.path))
    if not is_series_matrix(preview):
        return {"cohort": matrix}
    if len(preview.head) < 2:
        counts = _fetch_rnaseq_counts(downloader, name.partition("-")[0])
        return {"cohort": counts, "samples": matrix} if counts else {"cohort": matrix}
    platforms = set(parse_series_samples(preview).get("platform_id", []))
    platform = platforms.pop() if len(platforms) == 1 else ""
    if not re.fullmatch(r"GPL\d+", platform):
        return {"cohort": matrix}
    curated_url = f"{_get_geo_directory('platforms', platform)}annot/{platform}.annot.gz"
    submitted_url = f"{_GEO_SITE}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
    return {"cohort": matrix, "platform": downloader.fetch_file(curated_url, submitted_url)}


def _fetch_series_matrix(downloader: Downloader, name: str) -> Download:
    directory_url = _get_geo_directory("series", name.partition("-")[0]) + "matrix/"
    try:
        return downloader.fetch_file(f"{directory_url}{name}_series_matrix.txt.gz")
    except RemoteFileNotFoundError:
        listing = downloader.fetch_page(directory_url)
        choices = set(re.findall(r"GSE\d+-GPL\d+(?=_series_matrix)", listing))
        if not choices or name in choices:
            raise
        raise InputError(
            f"{name} has one matrix per platform. Fetch one of {', '.join(sorted(choices))}."
        ) from None


def _fetch_rnaseq_counts(downloader: Downloader, accession: str) -> Download | None:
    """Fetch the raw counts that NCBI computes for an RNA-seq series, if it has any.

    The file name contains the genome build. Other builds than the usual one are looked up on the
    series' download page.
    """
    base_url = f"{_GEO_SITE}/download/?type=rnaseq_counts&acc={accession}&format=file&file="
    with suppress(RemoteFileNotFoundError):
        return downloader.fetch_file(f"{base_url}{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz")
    page = downloader.fetch_page(f"{_GEO_SITE}/download/?acc={accession}")
    file_name = re.search(rf"{accession}_raw_counts_[\w.]+\.tsv\.gz", page)
    return downloader.fetch_file(base_url + file_name[0]) if file_name else None


def _get_geo_directory(section: str, accession: str) -> str:
    return f"{_NCBI_FILES}/geo/{section}/{accession[:3]}{accession[3:-3]}nnn/{accession}/"
