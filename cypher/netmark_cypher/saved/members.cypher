// members: What is the effect of each gene in the subnetwork of $rank in $run?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL AND subnetwork.rank = toInteger($rank)
MATCH (subnetwork)-[member:CONTAINS]->(protein)
RETURN protein.symbol AS gene, member.role AS role, subnetwork.effect_class AS class,
       member.effect AS effect, member.statistic AS statistic, member.p AS p, member.q AS q
ORDER BY member.position
