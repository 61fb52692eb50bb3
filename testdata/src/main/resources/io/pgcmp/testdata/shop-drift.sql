-- A fix that was run on the wrong server.
UPDATE products SET price = price * 0.9 WHERE sku IN ('P-120', 'P-305');
-- An update that a skipped transaction took with it.
UPDATE orders SET status = 'paid' WHERE id = 4242;
-- An order that never arrived.
DELETE FROM order_lines WHERE order_id = 31000;
DELETE FROM orders WHERE id = 31000;
-- A test row that nobody removed.
INSERT INTO orders VALUES (999999, 1, 'test', '2024-06-01 12:00Z');
