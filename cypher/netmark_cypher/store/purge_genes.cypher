// An id that no gene table lists goes with the last input that has it.
MATCH (gene:Gene) WHERE gene.netmark_key IS NOT NULL AND gene.unlisted AND NOT (gene)--()
DELETE gene
