MATCH (:Run {netmark_key: $key})-[:EVALUATED]->(evaluation:Evaluation)
RETURN evaluation.netmark_key AS key, evaluation.details AS details
ORDER BY datetime(evaluation.created)
