// activities: How active is the subnetwork of $rank in each sample of $run?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL AND subnetwork.rank = toInteger($rank)
MATCH (subnetwork)-[activities:HAS_ACTIVITY]->(cohort)-[:HAS_SAMPLE]->(sample:Sample)
WITH run, cohort, sample, activities.values[sample.position] AS activity WHERE NOT isNaN(activity)
RETURN cohort.name AS cohort, sample.id AS sample, sample[run.label] AS label, activity
ORDER BY activity DESC
