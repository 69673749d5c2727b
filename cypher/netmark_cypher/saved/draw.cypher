// draw: What does the subnetwork of $rank in $run look like? Browser adds the interactions.
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL AND subnetwork.rank = toInteger($rank)
MATCH path = (subnetwork)-[:CONTAINS|BRIDGED_BY]->(:Protein)
RETURN path
