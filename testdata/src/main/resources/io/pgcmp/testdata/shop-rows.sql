INSERT INTO customers
SELECT n, 'customer' || n || '@example.com', (ARRAY['DE', 'FR', 'JP', 'BR', 'US'])[n % 5 + 1], date '2022-01-01' + n / 7
FROM generate_series(1, 5000) n;

INSERT INTO products
SELECT 'P-' || n, colour || ' ' || (ARRAY['mug', 'teapot', 'kettle', 'tray', 'jug'])[n % 5 + 1], n % 45 + 4.90,
       jsonb_build_object('grams', 150 + n % 40 * 25)
FROM generate_series(100, 399) n, LATERAL (SELECT (ARRAY['Blue', 'Green', 'White'])[n % 3 + 1]) AS c (colour);

INSERT INTO orders
SELECT n, n * 37 % 5000 + 1, CASE WHEN n % 50 = 0 THEN 'cancelled' WHEN n > 49000 THEN 'paid' ELSE 'shipped' END,
       timestamptz '2024-01-01 08:00Z' + n * interval '617 seconds'
FROM generate_series(1, 50000) n;

INSERT INTO order_lines
SELECT id, line, 'P-' || 100 + (id * 13 + line * 71) % 300, (id + line) % 4 + 1
FROM orders, generate_series(1, id % 3 + 1) line;
