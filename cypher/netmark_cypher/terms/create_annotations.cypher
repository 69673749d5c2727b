UNWIND keys($genes) AS id
MATCH (term:Term {netmark_key: $key + '/' + id})
UNWIND $genes[id] AS gene_id
MATCH (gene:Gene {netmark_key: $prefix + gene_id})
CREATE (gene)-[:ANNOTATED_WITH]->(term)
