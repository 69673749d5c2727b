// Expand each protein once, not once per subnetwork: a hub has thousands of interactions.
UNWIND $positions AS position
MATCH (protein:Protein {netmark_key: $key + '/' + position})
WITH collect(protein) AS drawn
UNWIND drawn AS protein
MATCH (gene:Gene)-[:ENCODES]->(protein) WHERE gene.netmark_key IS NOT NULL
CALL (protein, drawn) {
  MATCH (protein)-[interaction:INTERACTS]->(partner) WHERE partner IN drawn
  RETURN collect(partner.position) AS partners, collect(coalesce(interaction.score, NaN)) AS scores
}
RETURN protein.position AS position, partners, scores,
       protein {.id, .symbol, .degree, description: coalesce(gene.name, '')} AS protein
