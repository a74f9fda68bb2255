LANDING = "landing.orders"
RAW = "raw.orders"
