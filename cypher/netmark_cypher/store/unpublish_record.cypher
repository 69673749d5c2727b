MATCH (n:Network|Cohort|Scores|Run|Collection {netmark_key: $key})
SET n:Draft, n.holder = $lease_id, n.heartbeat = timestamp()
REMOVE n:Network:Cohort:Scores:Run:Collection, n.name
FOREACH (used IN [(n)-[r:USED|COMPARED_WITH]-() | r] | DELETE used)
WITH n
MATCH (protein:Protein) WHERE protein.netmark_key STARTS WITH $key + '/'
REMOVE protein.network
