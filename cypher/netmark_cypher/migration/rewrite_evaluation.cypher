// If several evaluations map to $new_key, the one that is rewritten last is kept.
OPTIONAL MATCH (duplicate:Evaluation {netmark_key: $new_key}) WHERE $new_key <> $old_key
DETACH DELETE duplicate
WITH count(*) AS _
MATCH (evaluation:Evaluation {netmark_key: $old_key})
SET evaluation += $properties, evaluation.netmark_key = $new_key
WITH evaluation
MATCH (control:Network {name: evaluation.control})
WHERE control.netmark_key IS NOT NULL AND datetime(control.created) < datetime(evaluation.created)
MERGE (evaluation)-[:USED]->(control)
