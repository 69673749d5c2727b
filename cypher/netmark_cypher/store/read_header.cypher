MATCH (store:Netmark {netmark_key: 'store'})
RETURN store.format AS format, store.taxon AS taxon
