// markers: Which subnetworks of $run mark $class, and in which direction?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL AND $class IN run.classes
  // Of two classes, each is marked by all subnetworks; only COBALT searches them apart.
  AND (subnetwork.effect_class = $class OR size(run.classes) = 2 AND run.method <> 'cobalt')
WITH subnetwork, subnetwork.effect_class = $class AS is_same_class
CALL (subnetwork, is_same_class) {
  MATCH (subnetwork)-[member:CONTAINS]->(protein)
  WITH protein, (member.effect > 0) = is_same_class AS is_up ORDER BY member.position
  RETURN collect(protein.symbol) AS genes, count(CASE WHEN is_up THEN 1 END) AS up_count
}
RETURN subnetwork.rank AS rank,
       CASE WHEN subnetwork.direction IS NULL THEN null
            WHEN (subnetwork.direction = 'up') = is_same_class THEN 'up' ELSE 'down' END AS direction,
       up_count AS up, size(genes) - up_count AS down, subnetwork.score AS score,
       subnetwork.p_adjusted AS p_adjusted, genes
ORDER BY rank
