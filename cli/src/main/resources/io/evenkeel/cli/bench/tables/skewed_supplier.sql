-- A quarter of the rows refer to five nations.
WITH draws AS (SELECT *, pmod(xxhash64(s_suppkey, ${seed}), 20) + 1 AS hot FROM supplier)
SELECT IF(hot <= 5, hot, s_nationkey) AS s_nationkey, * EXCEPT (s_nationkey, hot)
FROM draws
