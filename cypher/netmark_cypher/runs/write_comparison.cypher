MATCH (run:Run {netmark_key: $key}), (other:Run {netmark_key: $other})
MERGE (run)-[comparison:COMPARED_WITH]->(other)
SET comparison = $properties
