// near_gene: Which subnetworks of $run contain $gene or its interaction partners?
MATCH (run:Run {name: $run}), (gene:Protein {network: run.network})
WHERE run.netmark_key IS NOT NULL AND gene.netmark_key IS NOT NULL
  AND $gene IN [gene.symbol, gene.id]
MATCH (gene)-[:INTERACTS*0..1]-(neighbor)<-[:CONTAINS]-(subnetwork:Subnetwork)<-[:FOUND]-(run)
WITH gene, subnetwork, neighbor ORDER BY neighbor.symbol
WITH gene, subnetwork, collect(neighbor) AS members
RETURN subnetwork.rank AS rank, subnetwork.effect_class AS class, subnetwork.direction AS direction,
       gene IN members AS holds_gene,
       [neighbor IN members WHERE neighbor <> gene | neighbor.symbol] AS partners
ORDER BY size(members) DESC, rank
