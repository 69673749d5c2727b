MATCH (:Cohort {netmark_key: $key})-[:MEASURES]->(gene:Gene)
RETURN collect(gene.id) AS ids
