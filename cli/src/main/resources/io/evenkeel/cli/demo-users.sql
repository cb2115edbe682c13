-- About 60 MB as Parquet, of which the job reads most: well above Spark's broadcast limit of 10 MB.
SELECT concat('u', hex(xxhash64(id)))             AS user_id,
       concat('name-', hex(hash(id, 1)))          AS name,
       CAST(pmod(xxhash64(id, 2), 200) AS INT)    AS country
FROM range(0, 2000000, 1, 8)
