CREATE TABLE customers WITH (KAFKA_TOPIC='shop.customers', ENVELOPE='debezium', PRIMARY_KEY='id');
CREATE TABLE orders    WITH (KAFKA_TOPIC='shop.orders',    ENVELOPE='debezium', PRIMARY_KEY='id');
CREATE TABLE items     WITH (KAFKA_TOPIC='shop.items',     ENVELOPE='debezium', PRIMARY_KEY='id');
CREATE TABLE products  WITH (KAFKA_TOPIC='shop.products',  ENVELOPE='debezium', PRIMARY_KEY='id');

-- A foreign key: each item with its product.
CREATE COLLECTION order_lines AS
SELECT i.id, i.order_id, p.name AS product, i.quantity, i.quantity * p.cents AS cents
FROM items i JOIN products p ON p.id = i.product_id;

-- Items nested in their order.
CREATE COLLECTION order_details AS
SELECT o.id, ARBITRARY(o.customer_id) AS customer_id, ARBITRARY(o.status) AS status,
       COALESCE(SUM(l.cents), 0) AS cents,
       ARRAY_AGG(STRUCT(product := l.product, quantity := l.quantity) ORDER BY l.id)
         FILTER (WHERE l.id IS NOT NULL) AS items
FROM orders o LEFT JOIN order_lines l ON l.order_id = o.id
GROUP BY o.id;

-- Orders nested in their customer.
CREATE COLLECTION customer_360 WITH (KAFKA_TOPIC='customer_360') AS
SELECT c.id, ARBITRARY(c.name) AS name, COALESCE(SUM(d.cents), 0) AS cents,
       ARRAY_AGG(STRUCT(id := d.id, status := d.status, items := d.items) ORDER BY d.id)
         FILTER (WHERE d.id IS NOT NULL) AS orders
FROM customers c LEFT JOIN order_details d ON d.customer_id = c.id
GROUP BY c.id;
