MATCH (:Scores {netmark_key: $key})-[measures:MEASURES]->(gene:Gene)
RETURN collect(gene.id) AS ids, collect(measures.z) AS z_scores
