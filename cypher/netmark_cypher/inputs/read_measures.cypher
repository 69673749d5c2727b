MATCH (:Cohort {netmark_key: $key})-[measures:MEASURES]->(gene:Gene)
WHERE $ids IS NULL OR gene.id IN $ids
WITH gene.id AS id, measures ORDER BY id
RETURN id, measures.values AS values
