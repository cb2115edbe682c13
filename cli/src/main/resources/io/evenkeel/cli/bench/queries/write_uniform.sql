-- No skew. The users' columns compress well only if each key's rows are written together.
CREATE TABLE joined_events USING parquet AS
SELECT e.event_id, e.amount, e.url, u.name, u.country
FROM events e JOIN users u ON e.uniform_key = u.user_key
