MATCH (n:Network|Cohort|Scores|Run|Collection)
WHERE n.netmark_key IS NOT NULL AND n.name IS NOT NULL AND ($name IS NULL OR n.name = $name)
RETURN n {
  .*, kind: [l IN labels(n) WHERE l IN ['Network', 'Cohort', 'Scores', 'Run', 'Collection']][0]
} AS n
ORDER BY n.name
