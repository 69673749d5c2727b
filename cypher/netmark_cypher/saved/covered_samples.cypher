// covered_samples: Which samples does the subnetwork of $rank in $run cover?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL AND subnetwork.rank = toInteger($rank)
MATCH (subnetwork)-[:COVERS]->(sample:Sample)
RETURN sample.id AS sample, subnetwork.target AS class
ORDER BY sample
