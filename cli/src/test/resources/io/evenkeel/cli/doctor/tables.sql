-- hot_user is 7 in nine rows of ten, and warm_user in about half. The hot rows share one agent.
CREATE TABLE events USING parquet AS
SELECT id AS event_id,
       pmod(xxhash64(id, ${seed}), ${rows} DIV 3) AS even_user,
       IF(id % 10 < 9, 7, even_user) AS hot_user,
       IF(id % 20 < 11, 7, even_user) AS warm_user,
       pmod(xxhash64(id, ${seed}, 1), 1000) AS shop,
       hex(xxhash64(id, ${seed}, 2)) AS url,
       IF(id % 10 < 9, 'robot', sha2(string(id), 512)) AS agent
FROM range(0, ${rows}, 1, 8);

CREATE TABLE users USING parquet AS
SELECT id AS user_id, hex(xxhash64(id, ${seed})) AS name FROM range(0, ${rows} DIV 3, 1, 2);

CREATE TABLE bucketed USING parquet CLUSTERED BY (user_id) INTO 16 BUCKETS AS
SELECT id AS user_id, hex(xxhash64(id, ${seed})) AS name FROM range(0, ${rows} DIV 3, 1, 1);

CREATE TABLE shops USING parquet AS
SELECT id AS shop_id, concat('shop ', id) AS label FROM range(0, 1000, 1, 1);

-- One user in twenty, with rows too wide to broadcast.
CREATE TABLE members USING parquet AS
SELECT id * 20 AS member_id, repeat(hex(xxhash64(id, ${seed})), 40) AS bio FROM range(0, ${rows} DIV 60, 1, 2);

-- The empty surname makes about as many pairs as there are events.
CREATE TABLE people USING parquet AS
SELECT hex(xxhash64(id, ${seed})) AS person, IF(id * id < ${rows}, '', string(id)) AS surname
FROM range(0, ${rows} DIV 100, 1, 1);

CREATE TABLE twins USING parquet AS
SELECT hex(xxhash64(id, ${seed}, 1)) AS twin, IF(id * id < ${rows}, '', string(id)) AS twin_surname
FROM range(0, ${rows} DIV 100, 1, 1);

CREATE TABLE requests USING parquet AS
SELECT pmod(xxhash64(id, ${seed}), 1500000) AS address FROM range(0, ${rows} DIV 20, 1, 2);

CREATE TABLE blocks USING parquet AS
SELECT id AS block_id, id * 100 AS first, id * 100 + 80 AS last FROM range(0, 15000, 1, 1);

-- A few megabytes of Parquet, and hundreds in memory.
CREATE TABLE pages USING parquet AS
SELECT id AS page_id, repeat(string(id % 10), 1000) AS page FROM range(0, 260000 + ${rows} DIV 20, 1, 2);
