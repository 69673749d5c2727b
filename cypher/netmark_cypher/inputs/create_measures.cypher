MATCH (cohort:Draft {netmark_key: $key})
UNWIND range(0, size($ids) - 1) AS i
MATCH (gene:Gene {netmark_key: $prefix + $ids[i]})
CREATE (cohort)-[:MEASURES {values: $values[i]}]->(gene)
