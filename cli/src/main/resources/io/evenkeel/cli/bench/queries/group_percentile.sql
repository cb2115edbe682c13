-- Partial aggregation shrinks nothing, so one task gets and sorts 40% of the values.
SELECT whale_key, percentile(unix_seconds(ts), array(0.5, 0.99)) AS seconds
FROM events
GROUP BY whale_key
