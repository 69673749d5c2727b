UNWIND range(0, size($samples) - 1) AS position
MATCH (sample:Sample {netmark_key: $key + '/' + position})
SET sample += $samples[position]
