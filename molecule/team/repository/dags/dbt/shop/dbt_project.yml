---
name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

data_tests:
  +store_failures: true
