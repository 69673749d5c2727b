UNWIND $ranks AS rank
MATCH (subnetwork:Subnetwork {netmark_key: $key + '/' + rank})
RETURN rank,
       COLLECT {
         MATCH (subnetwork)-[member:CONTAINS]->(protein)
         RETURN protein.position ORDER BY member.position
       } AS members,
       [(subnetwork)-[:BRIDGED_BY]->(protein) | protein.position] AS bridges,
       [(subnetwork)-[:COVERS]->(sample)<-[:HAS_SAMPLE]-(cohort) |
        CASE WHEN $has_several_cohorts THEN cohort.name + '/' ELSE '' END + sample.id] AS covered
