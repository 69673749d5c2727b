// with_gene: Which subnetworks, of any run, contain $gene?
MATCH (protein:Protein)
WHERE protein.netmark_key IS NOT NULL AND $gene IN [protein.symbol, protein.id]
WITH DISTINCT protein
MATCH (run:Run)-[:FOUND]->(subnetwork:Subnetwork)-[member:CONTAINS]->(protein)
WHERE run.netmark_key IS NOT NULL AND run.name IS NOT NULL
RETURN run.name AS run, subnetwork.rank AS rank, subnetwork.effect_class AS class,
       subnetwork.direction AS direction, subnetwork.p_adjusted AS p_adjusted,
       member.position = 0 AS is_seed, member.effect AS effect, member.q AS q
ORDER BY run, rank
