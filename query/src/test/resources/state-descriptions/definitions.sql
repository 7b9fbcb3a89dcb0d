CREATE STREAM picks (shed STRING KEY, kind STRING, n INT, tags ARRAY<STRING>) WITH (KAFKA_TOPIC='picks', FORMAT='JSON');
CREATE STREAM loads (shed STRING KEY, van STRING, at BIGINT) WITH (KAFKA_TOPIC='loads', FORMAT='JSON', TIMESTAMP='at');
CREATE STREAM notes WITH (TIMESTAMP='written');
CREATE STREAM marks;

-- Tables and an index.
CREATE TABLE crates (id STRING PRIMARY KEY, shed STRING, n INT) WITH (KAFKA_TOPIC='crates', FORMAT='JSON');
CREATE TABLE sheds (id STRING PRIMARY KEY, town STRING) WITH (KAFKA_TOPIC='sheds', FORMAT='JSON');
CREATE TABLE locks WITH (PRIMARY_KEY='id', VERSION='v', UPDATES='patch', DELETE_WHEN='gone', RETENTION='1 day');
CREATE TABLE events WITH (ENVELOPE='debezium');
CREATE INDEX by_code ON locks (code);

-- Collections.
CREATE COLLECTION kept FROM notes;
CREATE COLLECTION large AS SELECT id, n * 1.5 AS n FROM crates WHERE n IN (3, 1, 2) OR "SHED" IS NULL;
CREATE COLLECTION merged WITH (RETENTION='2 days') FROM notes REQUIRED, marks AS
SELECT COALESCE(id, note) AS id, MAX_BY(i.*, seq) FILTER (WHERE _source = 'notes'), COUNT(DISTINCT mark) AS marks,
       ARRAY_AGG(mark ORDER BY seq DESC LIMIT 3) AS last, MIN_BY(mark, seq) IGNORE NULLS AS first
FROM _input i GROUP BY 1 HAVING COUNT(*) > 1;
CREATE COLLECTION overall AS SELECT SUM(CASE WHEN n > 0 THEN n ELSE TRY_CAST(shed AS int) END) AS n FROM crates;
CREATE COLLECTION by_key AS SELECT s.town, l.code FROM sheds s FULL JOIN locks l ON l.id = s.id;
CREATE COLLECTION by_key_then_children AS
SELECT s.id, c.id AS crate, l.code FROM sheds s LEFT JOIN locks l ON l.id = s.id LEFT JOIN crates c ON c.shed = s.id;
CREATE COLLECTION to_parent AS SELECT c.id, s.town FROM crates c JOIN sheds s ON c.shed = s.id;
CREATE COLLECTION to_both AS SELECT c.id, s.id AS shed FROM crates c FULL JOIN sheds s ON c.shed = s.id AND c.n > LENGTH(s.town);
CREATE COLLECTION by_town AS SELECT s.town, SUM(c.n) AS n FROM crates c JOIN sheds s ON c.shed = s.id GROUP BY s.town;

-- Persistent queries.
CREATE STREAM q_copy AS SELECT shed, EXPLODE(tags) AS tag FROM picks WHERE n > 1;
CREATE TABLE q_filtered AS SELECT id, n FROM crates WHERE n > 3;
CREATE TABLE q_stream AS
SELECT shed, LATEST_BY_OFFSET(TRANSFORM(tags, tag => tag + kind)) AS tags FROM picks WHERE n > 1 GROUP BY shed HAVING COUNT(*) > 1;
CREATE TABLE q_table AS SELECT shed, SUM(n) AS n FROM crates WHERE n > 0 GROUP BY shed;
CREATE TABLE q_hopping AS SELECT shed, MAX(n) AS n FROM picks
WINDOW HOPPING (SIZE 10 SECONDS, ADVANCE BY 5 SECONDS, GRACE PERIOD 4 SECONDS) GROUP BY shed EMIT FINAL;
CREATE TABLE q_sessions AS SELECT shed, COUNT(*) AS n FROM picks WINDOW SESSION (4 SECONDS) GROUP BY shed;
CREATE STREAM q_lookup AS SELECT p.shed, p.n, s.town FROM picks p LEFT JOIN sheds s ON p.shed = s.id;
CREATE STREAM q_of_collection AS SELECT p.kind, t.n FROM picks p JOIN large t ON p.kind = t.id;
CREATE STREAM q_within AS SELECT p.shed, p.n, l.van FROM picks p
LEFT JOIN loads l WITHIN (2 SECONDS, 5 SECONDS) GRACE PERIOD 3 SECONDS ON p.shed = l.shed;
CREATE TABLE q_by_key AS SELECT c.id, c.n, s.town FROM crates c LEFT JOIN sheds s ON c.id = s.id WHERE c.n > 0;
CREATE TABLE q_foreign AS SELECT c.id, c.n, s.town FROM crates c JOIN sheds s ON c.shed = s.id;

-- Lenses.
CREATE TABLE bikes (_key string, model string) FORMAT(string, json);
CREATE TABLE docks (_key string, bike string, dock string) FORMAT(string, json);
SET defaults.topic.autocreate=true;
WITH lastDock AS (SELECT TABLE bike, dock FROM docks);
INSERT INTO fleet SELECT TABLE model, dock FROM bikes LEFT JOIN lastDock ON bikes._key = lastDock.bike;
INSERT INTO dockings SELECT STREAM COUNT(*) AS n FROM docks WINDOW BY TUMBLE 10s GROUP BY bike;

CREATE COLLECTION by_shed AS SELECT s.id, MAX(s.town) AS town, COUNT(*) AS n FROM sheds s LEFT JOIN crates c ON c.shed = s.id GROUP BY s.id;
