CREATE (draft:Draft {netmark_key: $key, holder: $key, kind: $kind, wanted: $name})
SET draft.heartbeat = timestamp()
FOREACH (_ IN CASE $kind WHEN 'Run' THEN [1] ELSE [] END | SET draft:Run, draft.status = 'running')
WITH draft
OPTIONAL MATCH (input:Network|Cohort|Scores) WHERE input.netmark_key IN $uses
FOREACH (n IN CASE WHEN input IS NULL THEN [] ELSE [input] END | CREATE (draft)-[:USED]->(n))
RETURN count(input) AS used
