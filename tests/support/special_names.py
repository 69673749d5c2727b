"""Names that would be code in HTML, Cypher or a spreadsheet."""

from tests.support import simulated

SCRIPT = "</script><script>alert(1)</script>"
CYPHER = "'}) DETACH DELETE n //"
FORMULA = "=1+1"


def discover_with_special_names(store, name):
    """Return a simulated run in which genes, classes, samples and the run have such names."""
    expression, samples = simulated.create_cohort(shift=3)
    gene_names = dict(zip(simulated.MODULE, (SCRIPT, CYPHER, FORMULA), strict=False))
    sample_names = dict(zip(samples.index, (SCRIPT, FORMULA, CYPHER), strict=False))
    expression = expression.rename(index=gene_names, columns=sample_names)
    samples = samples.rename(index=sample_names).replace({"a": SCRIPT, "b": FORMULA})
    store.load_network(simulated.create_network().replace(gene_names), f"{name}-net")
    store.load_cohort(expression, name, samples=samples)
    run_name = f"{FORMULA} ../{SCRIPT} {CYPHER} &#{name}"
    options = {"method": "cobalt", "alpha": 1, "max_overlap": 1, "permutations": 0}
    return store.discover(name, "kind", f"{name}-net", name=run_name, **options)
