MATCH (store:Netmark {netmark_key: 'store'})
SET store.format = $format
