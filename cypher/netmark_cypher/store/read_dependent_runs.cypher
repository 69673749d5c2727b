MATCH (n:Network|Cohort|Scores|Collection {netmark_key: $key})<-[:USED]-(user)
MATCH (user)<-[:EVALUATED*0..1]-(run:Run)
RETURN DISTINCT coalesce(run.name, run.wanted) AS name ORDER BY name
