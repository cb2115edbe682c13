-- A quarter of the rows refer to five nations.
WITH draws AS (SELECT *, pmod(xxhash64(c_custkey, ${seed}), 20) + 1 AS hot FROM customer)
SELECT IF(hot <= 5, hot, c_nationkey) AS c_nationkey, * EXCEPT (c_nationkey, hot)
FROM draws
