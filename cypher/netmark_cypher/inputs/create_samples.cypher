MATCH (cohort:Draft {netmark_key: $key})
UNWIND $samples AS properties
CREATE (cohort)-[:HAS_SAMPLE]->(sample:Sample {netmark_key: $key + '/' + properties.position})
SET sample += properties
