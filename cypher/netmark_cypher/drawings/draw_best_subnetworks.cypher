// The best three subnetworks that share no member, each with up to 15 members.
MATCH (:Run {netmark_key: $key})-[:FOUND]->(subnetwork:Subnetwork) WHERE subnetwork.class_rank <= 50
WITH subnetwork, [(subnetwork)-[:CONTAINS]->(protein) | protein] AS members
ORDER BY subnetwork.class_rank, subnetwork.rank
WITH collect({subnetwork: subnetwork, members: members}) AS candidates
UNWIND reduce(distinct_ones = [], next IN candidates | distinct_ones + CASE
  WHEN size(distinct_ones) < 3
   AND none(other IN distinct_ones WHERE any(member IN next.members WHERE member IN other.members))
  THEN [next] ELSE [] END) AS selected
WITH selected.subnetwork AS subnetwork
MATCH path = (subnetwork)-[member:CONTAINS]->(:Protein) WHERE member.position < 15
RETURN path
