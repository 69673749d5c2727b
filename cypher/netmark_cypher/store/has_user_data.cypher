// Anything that a new store lacks, be it netmark's or not.
RETURN EXISTS { MATCH (n) WHERE n.netmark_key IS NULL OR n:Network|Cohort|Run|Collection }
  OR EXISTS { MATCH (store:Netmark) WHERE store.gene_tables > 1 } AS occupied
