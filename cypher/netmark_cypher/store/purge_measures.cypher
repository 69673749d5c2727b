// A cohort can have more values than one transaction has memory for.
MATCH (:Draft {netmark_key: $key})-[link:MEASURES]->()
WITH link LIMIT 1000
DELETE link
RETURN count(*) AS deleted
