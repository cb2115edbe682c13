-- Visitors who are not signed in all get the user '-1'.
SELECT id AS event_id,
       IF(pmod(xxhash64(id, 3), 100) < 40, '-1',
          concat('u', hex(xxhash64(pmod(xxhash64(id, 4), 2000000))))) AS user_id,
       CAST(pmod(xxhash64(id, 5), 100000) / 100 AS DECIMAL(10, 2))    AS amount,
       concat('/p/', hex(hash(id, 6)))                                AS url
FROM range(0, 8000000, 1, 32)
