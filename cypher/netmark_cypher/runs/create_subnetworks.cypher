MATCH (run:Run {netmark_key: $key})
WITH run, NOT EXISTS { (run)-[:USED]->(:Scores {signed: false}) } AS is_signed
UNWIND $subnetworks AS row
CREATE (run)-[:FOUND]->(subnetwork:Subnetwork {netmark_key: $key + '/' + row.properties.rank})
SET subnetwork += row.properties
WITH subnetwork, row, is_signed
CALL (subnetwork, row, is_signed) {
  UNWIND range(0, size(row.members) - 1) AS i
  MATCH (protein:Protein {netmark_key: $network + '/' + row.members[i]})
  WITH protein, i, row.weights[i] AS weight, row.effects[i] AS effect
  CREATE (subnetwork)-[:CONTAINS {
    position: i, a: weight[0], b: weight[1], c: weight[2],
    effect: effect[0], statistic: effect[1], p: effect[2], q: effect[3],
    role: CASE i WHEN 0 THEN 'seed' ELSE 'member' END,
    direction: CASE WHEN is_signed THEN ['down', null, 'up'][toInteger(sign(effect[0])) + 1] END
  }]->(protein)
}
CALL (subnetwork, row) {
  UNWIND keys(row.activities) AS cohort_key
  MATCH (cohort:Cohort {netmark_key: cohort_key})
  CREATE (subnetwork)-[:HAS_ACTIVITY {values: row.activities[cohort_key]}]->(cohort)
}
CALL (subnetwork, row) {
  UNWIND row.bridges AS position
  MATCH (protein:Protein {netmark_key: $network + '/' + position})
  CREATE (subnetwork)-[:BRIDGED_BY]->(protein)
}
CALL (subnetwork, row) {
  UNWIND row.covers AS sample_key
  MATCH (sample:Sample {netmark_key: sample_key})
  CREATE (subnetwork)-[:COVERS]->(sample)
}
