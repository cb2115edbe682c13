-- A quarter of the lines belong to five orders and, by another draw, a quarter to five parts,
-- each from the first of its four suppliers.
WITH draws AS (
  SELECT *,
         pmod(xxhash64(l_orderkey, l_linenumber, 1, ${seed}), 20) + 1 AS hot_order,
         pmod(xxhash64(l_orderkey, l_linenumber, 2, ${seed}), 20) + 1 AS hot_part
  FROM lineitem)
SELECT IF(hot_order <= 5, hot_order, l_orderkey)  AS l_orderkey,
       IF(hot_part <= 5, hot_part, l_partkey)     AS l_partkey,
       IF(hot_part <= 5, hot_part + 1, l_suppkey) AS l_suppkey,
       * EXCEPT (l_orderkey, l_partkey, l_suppkey, hot_order, hot_part)
FROM draws
