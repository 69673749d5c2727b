// genes_across_runs: Which genes recur across runs and methods? Hubs recur regardless of the labels.
MATCH (run:Run)-[:FOUND]->(subnetwork:Subnetwork)-[member:CONTAINS]->(protein)<-[:ENCODES]-(gene:Gene)
WHERE run.netmark_key IS NOT NULL AND run.name IS NOT NULL
WITH gene, collect(DISTINCT run.name) AS runs, collect(DISTINCT run.method) AS methods,
     count(DISTINCT CASE WHEN coalesce(subnetwork.significant, subnetwork.network_specific) THEN run END)
       AS significant_runs,
     max(abs(member.statistic)) AS max_statistic, min(member.q) AS min_q, max(protein.degree) AS degree
WHERE size(runs) > 1
RETURN gene.symbol AS gene, runs, methods, significant_runs, max_statistic, min_q, degree
ORDER BY significant_runs DESC, size(methods) DESC, size(runs) DESC, max_statistic DESC LIMIT 50
