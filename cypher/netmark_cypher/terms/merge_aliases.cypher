// Annotations to an alt_id belong to the term that it was merged into.
UNWIND keys($aliases) AS alias
MATCH (old:Term {netmark_key: $key + '/' + alias})
MATCH (term:Term {netmark_key: $key + '/' + $aliases[alias]})
CALL (old, term) {
  MATCH (gene)-[annotation:ANNOTATED_WITH]->(old)
  MERGE (gene)-[:ANNOTATED_WITH]->(term)
  DELETE annotation
}
WITH old WHERE NOT (old)--()
DELETE old
