MATCH (input:Cohort|Scores) WHERE input.netmark_key IN $keys
MATCH (input)-[:MEASURES]->(gene)
RETURN collect(gene.id) AS ids, collect(coalesce(gene.symbol, gene.id)) AS symbols
