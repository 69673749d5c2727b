// Indexing a list of the proteins is much faster than an index lookup per edge.
MATCH (:Draft {netmark_key: $key, holder: $key})
UNWIND $positions AS position
MATCH (protein:Protein {netmark_key: $key + '/' + position})
WITH protein ORDER BY position
WITH collect(protein) AS proteins
// An earlier attempt has committed the block if its first edge exists. The SET waits for its lock.
WITH proteins, proteins[$a[0]] AS first_a, proteins[$b[0]] AS first_b
WHERE size(proteins) = size($positions)
SET first_a.position = first_a.position
WITH proteins, first_a, first_b WHERE NOT (first_a)-[:INTERACTS]->(first_b)
CALL (proteins) {
  UNWIND range(0, size($a) - 1) AS i
  WITH proteins[$a[i]] AS a, proteins[$b[i]] AS b, $scores[i] AS score
  CREATE (a)-[:INTERACTS {score: score}]->(b)
}
