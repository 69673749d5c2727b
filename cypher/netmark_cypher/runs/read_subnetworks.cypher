MATCH (:Run {netmark_key: $key})-[:FOUND]->(subnetwork:Subnetwork)
CALL (subnetwork) {
  MATCH (subnetwork)-[member:CONTAINS]->(protein)
  WITH member, protein ORDER BY member.position
  RETURN collect(protein.id) AS genes, collect(protein.symbol) AS symbols,
         collect(coalesce(member.effect, NaN)) AS effects,
         collect(coalesce(member.statistic, NaN)) AS statistics,
         collect(coalesce(member.p, NaN)) AS p_values, collect(coalesce(member.q, NaN)) AS q_values,
         collect(CASE WHEN $weights THEN [member.a, member.b, member.c] END) AS weights
}
RETURN subnetwork {.*, genes, symbols, effects, statistics, p_values, q_values, weights} AS subnetwork
ORDER BY subnetwork.rank
