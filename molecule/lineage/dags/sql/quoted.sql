INSERT INTO c_quoted."Report" SELECT "Id", "Amount" * 2 FROM c_quoted."Sales";
