// covering_sample: Which subnetworks of $run cover $sample?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL
MATCH (subnetwork)-[:COVERS]->(:Sample {id: $sample})
RETURN subnetwork.rank AS rank, subnetwork.target AS class, subnetwork.direction AS direction,
       COLLECT {
         MATCH (subnetwork)-[member:CONTAINS]->(protein)
         RETURN protein.symbol ORDER BY member.position
       } AS genes
ORDER BY rank
