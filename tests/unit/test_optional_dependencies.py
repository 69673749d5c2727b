"""The extras are imported only by the features that need them."""

import subprocess
import sys


def test_workflows_import_no_extra():
    code = (
        "import sys, netmark.workflows.pipeline, netmark.workflows.compare,"
        " netmark.workflows.predict; print(*{'distributed', 'py2neo'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
