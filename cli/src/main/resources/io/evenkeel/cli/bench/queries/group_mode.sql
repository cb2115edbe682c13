-- One task counts each value of the hot key. Ties go to the lowest value.
SELECT whale_key, mode(url, true) AS favourite
FROM events
GROUP BY whale_key
