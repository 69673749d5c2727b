// bridges: Which proteins most often connect the members of $run, as bridges?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL
MATCH (subnetwork)-[:BRIDGED_BY]->(protein)
RETURN protein.symbol AS gene, count(*) AS subnetworks, protein.degree AS degree
ORDER BY subnetworks DESC, gene LIMIT 50
