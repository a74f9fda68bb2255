INSERT INTO c_through_view.dst SELECT * FROM c_through_view.swapped;
