MATCH (run:Run {netmark_key: $key})
WITH NOT EXISTS { (run)-[:USED]->(:Scores {signed: false}) } AS is_signed
UNWIND $subnetworks AS row
MATCH (subnetwork:Subnetwork {netmark_key: $key + '/' + row.properties.rank})
SET subnetwork += row.properties
WITH subnetwork, row, is_signed
CALL (subnetwork, row, is_signed) {
  MATCH (subnetwork)-[member:CONTAINS]->()
  WITH member, row.effects[member.position] AS effect
  SET member += {
    effect: effect[0], statistic: effect[1], p: effect[2], q: effect[3],
    role: CASE member.position WHEN 0 THEN 'seed' ELSE 'member' END,
    direction: CASE WHEN is_signed THEN ['down', null, 'up'][toInteger(sign(effect[0])) + 1] END
  }
}
CALL (subnetwork, row) {
  UNWIND keys(row.activities) AS cohort_key
  MATCH (cohort:Cohort {netmark_key: cohort_key})
  MERGE (subnetwork)-[activity:HAS_ACTIVITY]->(cohort)
  SET activity.values = row.activities[cohort_key]
}
