// recurring_genes: Which genes recur in the subnetworks of $run?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL
MATCH (subnetwork)-[:CONTAINS]->(protein)
WITH protein, count(*) AS subnetworks, min(subnetwork.rank) AS best_rank,
     collect(DISTINCT subnetwork.target) AS classes
WHERE subnetworks > 1
RETURN protein.symbol AS gene, subnetworks, best_rank, classes, protein.degree AS degree
ORDER BY subnetworks DESC, gene LIMIT 50
