MATCH (part:Protein|Sample|Subnetwork|Evaluation|Term|Data)
WHERE part.netmark_key STARTS WITH $key + '/'
WITH part LIMIT 2000
DETACH DELETE part
RETURN count(*) AS deleted
