MATCH (term:Term)-[link:IS_A|PART_OF]->() WHERE term.netmark_key STARTS WITH $key + '/'
DELETE link
