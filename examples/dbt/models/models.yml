---
models:
  - name: customer_value
    description: What each customer has spent.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: spent
        description: The sum of all orders.
        data_tests: [not_null]
  - name: region_revenue
    description: Revenue by the customer's region.
    columns:
      - name: region
        data_tests: [unique]
