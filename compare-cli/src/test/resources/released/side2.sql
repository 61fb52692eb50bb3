DELETE FROM events WHERE amount IS NULL;
DELETE FROM orders WHERE id = 1;
UPDATE orders SET note = E'<b>\t\\ é \U0001F600 \u2028', total = NULL WHERE id = 2;
INSERT INTO orders VALUES (7, '', 0);
ALTER TABLE products ADD colour text, ALTER price TYPE int8;
CREATE TABLE "Odd <é>" (id int);
SELECT setval('order_ids', 3);
