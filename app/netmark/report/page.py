"""The report: one HTML file. Jinja renders its text, and its scripts draw its figures."""

import base64
import gzip
import hashlib
import shlex
from functools import cache
from pathlib import Path

import jinja2
from pydantic_core import to_json

from netmark.messages import to_cli_syntax
from netmark.report import verdicts
from netmark.report.content import ReportContent
from netmark.report.script_data import build_script_data
from netmark.report.study_plots import list_study_plots
from netmark.results import METRIC_NAMES, Evaluation

ASSET_DIRECTORY = Path(__file__).with_name("assets")
SCRIPT_NAMES = (
    *("cytoscape.min", "figures", "dom", "effects", "graph", "overview", "subnetwork_figures"),
    *("run_figures", "study_figures", "listing", "search", "report"),
)
METRIC_TITLES = METRIC_NAMES | {
    "balanced_accuracy": "Balanced accuracy",
    "correlation": "Correlation",
}


def render_report(content: ReportContent) -> bytes:
    scripts = [(ASSET_DIRECTORY / f"{name}.js").read_text() for name in SCRIPT_NAMES]
    script_data = to_json(build_script_data(content))  # several times as fast as `json` on floats
    page = load_template().render(
        content=content,
        run=content.run.record.properties,
        details=content.run.details,
        inputs=[record.properties for record in content.run.inputs],
        network=content.run.network.properties,
        subnetworks=content.subnetworks,
        metric_titles=METRIC_TITLES,
        evaluations=[_describe_evaluation(evaluation) for evaluation in content.evaluations],
        enrichment=content.enrichment,
        scripts=scripts,
        hashes=[_encode_base64(hashlib.sha256(script.encode()).digest()) for script in scripts],
        data=_encode_base64(gzip.compress(script_data, 1, mtime=0)),
    )
    return page.encode()


@cache
def load_template() -> jinja2.Template:
    """Compile the page and its parts, once."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSET_DIRECTORY),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shell_quote": shlex.quote,
        "format_count": "{:,}".format,
        "format_number": _format_number,
        "to_cli_syntax": to_cli_syntax,
    }
    for name in ("macros.html", "methods.html", "report.css"):
        environment.get_template(name)
    return environment.get_template("report.html")


def _describe_evaluation(evaluation: Evaluation) -> dict[str, object]:
    models = [
        {**metrics, "title": verdicts.MODEL_NAMES[name].title}
        for name, metrics in verdicts.list_models(evaluation).items()
    ]
    return {
        **evaluation,
        "models": models,
        "options": verdicts.list_evaluation_options(evaluation),
        "plots": list_study_plots(evaluation),
    }


def _format_number(value: float) -> str:
    if 0 < abs(value) < 0.001:
        return f"{value:.1e}"
    return f"{value:.3f}" if abs(value) < 1 else f"{value:.2f}"


def _encode_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
