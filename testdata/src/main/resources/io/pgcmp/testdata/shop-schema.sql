CREATE TABLE customers (
    id      integer PRIMARY KEY,
    email   text NOT NULL UNIQUE,
    country char(2) NOT NULL,
    joined  date NOT NULL
);

CREATE TABLE products (
    sku     text PRIMARY KEY,
    name    text NOT NULL,
    price   numeric(8, 2) NOT NULL,
    details jsonb NOT NULL
);

CREATE TABLE orders (
    id          bigint PRIMARY KEY,
    customer_id integer NOT NULL REFERENCES customers,
    status      text NOT NULL,
    placed      timestamptz NOT NULL
);

CREATE TABLE order_lines (
    order_id bigint REFERENCES orders,
    line     smallint,
    sku      text NOT NULL REFERENCES products,
    quantity integer NOT NULL,
    PRIMARY KEY (order_id, line)
);
