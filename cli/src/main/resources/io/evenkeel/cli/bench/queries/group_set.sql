-- One task merges the hot key's set. Its order is left open, so only its size is read.
SELECT whale_key, size(collect_set(url)) AS urls
FROM events
GROUP BY whale_key
