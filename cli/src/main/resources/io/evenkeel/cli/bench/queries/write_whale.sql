-- One customer owns 40% of the rows, and each task writes a file for each region that it holds.
CREATE TABLE joined_events USING parquet PARTITIONED BY (region) AS
SELECT e.event_id, e.amount, e.url, u.name, u.country, u.country % 8 AS region
FROM events e JOIN users u ON e.whale_key = u.user_key
