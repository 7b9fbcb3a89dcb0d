CREATE STREAM bookings WITH (KAFKA_TOPIC='bookings');
CREATE STREAM scans    WITH (KAFKA_TOPIC='scans');
CREATE STREAM payments WITH (KAFKA_TOPIC='payments');

CREATE COLLECTION parcels FROM bookings REQUIRED, scans, payments AS
SELECT COALESCE(i.id, i.parcel)           AS id,
       ARBITRARY(i.recipient)             AS recipient,
       MAX_BY(i.status, i.seen)           AS status,
       ARRAY_AGG(i.depot ORDER BY i.seen) AS route,
       SUM(i.amount)                      AS paid
FROM _input i
GROUP BY id;
