MATCH (run:Run {netmark_key: $key}), (collection:Collection {netmark_key: $collection})
CREATE (run)-[:USED]->(collection)
WITH run
UNWIND $rows AS row
MATCH (term:Term {netmark_key: $collection + '/' + row.id})
OPTIONAL MATCH (subnetwork:Subnetwork {netmark_key: $key + '/' + row.rank})
WITH coalesce(subnetwork, run) AS enriched, term, row
CREATE (enriched)-[:ENRICHED_IN {p: row.p, q: row.q, genes: row.genes}]->(term)
