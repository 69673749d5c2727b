UNWIND $protein_keys AS protein_key
MATCH (:Protein {netmark_key: protein_key})-[link:INTERACTS]->()
DELETE link
