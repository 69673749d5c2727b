MATCH (cohort:Cohort {netmark_key: $cohort})
CALL (cohort) {
  MATCH (:Run {netmark_key: $key})-[:FOUND]->()-[previous:REPLICATED_IN]->(cohort)
  DELETE previous
}
UNWIND $rows AS row
MATCH (subnetwork:Subnetwork {netmark_key: $key + '/' + row.rank})
CREATE (subnetwork)-[replication:REPLICATED_IN]->(cohort)
SET replication = row {.target, .effect, .effect_interval, .p, .q, .replicated},
    replication += $options
