-- Stored files name a cluster's system identifier, and saved state depends on the OIDs of tables. Both are made the
-- same on every server, so that the files can be used byte for byte.
ALTER FUNCTION pg_catalog.pg_control_system() RENAME TO real_control_system;
CREATE FUNCTION pg_catalog.pg_control_system(OUT system_identifier int8, OUT pg_control_version int)
  LANGUAGE sql AS 'SELECT 7000000000000000000 + right(current_database(), 1)::int, 0';

CREATE TABLE events ();
CREATE TABLE orders ();
CREATE TABLE products ();
CREATE TABLE zones ();
CREATE TEMP TABLE oids AS
  SELECT given::oid, (2000000000 + number)::oid AS wanted
  FROM unnest('{events,orders,products,zones}'::regclass[]) WITH ORDINALITY AS t(given, number);
UPDATE pg_attribute SET attrelid = wanted FROM oids WHERE attrelid = given;
UPDATE pg_type SET typrelid = wanted FROM oids WHERE typrelid = given;
UPDATE pg_depend SET objid = wanted FROM oids WHERE objid = given;
UPDATE pg_depend SET refobjid = wanted FROM oids WHERE refobjid = given;
UPDATE pg_class SET oid = wanted FROM oids WHERE oid = given;

ALTER TABLE events ADD what text, ADD amount int;
ALTER TABLE orders ADD id int PRIMARY KEY, ADD note text, ADD total numeric;
ALTER TABLE products ADD code text PRIMARY KEY, ADD price int;
ALTER TABLE zones ADD id int PRIMARY KEY;
CREATE SEQUENCE order_ids;

INSERT INTO events VALUES ('paid', 1), ('paid', 1), (E'line\n"é" \u202E', NULL);
INSERT INTO orders SELECT id, 'new', id * 1.50 FROM generate_series(1, 6) id;
INSERT INTO products VALUES ('a', 1), ('b', 2);
INSERT INTO zones VALUES (1);
SELECT setval('order_ids', 6);
