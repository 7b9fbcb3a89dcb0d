INSERT INTO owners (id, seq, name, city) VALUES (3, 1, 'Wren', 'Hull'), (1, 2, 'Ilse', 'Linz');

INSERT INTO payments (_key, id, seq, amount, shop, note) VALUES
  ('1', 1, 5, 0.75, 'archive', 'ink '),
  ('1', 1, 45, 2, 'bakery', 'tart'),
  ('2', 2, 30, 21, 'garage', NULL),
  ('6', NULL, 30, 3, 'tailor', NULL);
