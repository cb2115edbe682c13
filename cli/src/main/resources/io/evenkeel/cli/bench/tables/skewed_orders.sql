-- A quarter of the rows refer to five customers.
WITH draws AS (SELECT *, pmod(xxhash64(o_orderkey, ${seed}), 20) + 1 AS hot FROM orders)
SELECT IF(hot <= 5, hot, o_custkey) AS o_custkey, * EXCEPT (o_custkey, hot)
FROM draws
