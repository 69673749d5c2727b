MATCH (scores:Draft {netmark_key: $key})
UNWIND range(0, size($ids) - 1) AS i
MATCH (gene:Gene {netmark_key: $prefix + $ids[i]})
CREATE (scores)-[:MEASURES {z: $z_scores[i]}]->(gene)
