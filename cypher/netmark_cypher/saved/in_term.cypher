// in_term: Which subnetworks of $run are enriched in $term: its id, or a part of its name?
MATCH (run:Run {name: $run})-[:FOUND]->(subnetwork:Subnetwork)
WHERE run.netmark_key IS NOT NULL
MATCH (subnetwork)-[enriched:ENRICHED_IN]->(term:Term)
WHERE term.id = $term OR toLower(term.name) CONTAINS toLower($term)
RETURN subnetwork.rank AS rank, subnetwork.effect_class AS class, subnetwork.direction AS direction,
       term.name AS term, enriched.q AS q, enriched.genes AS genes
ORDER BY q, rank, term
