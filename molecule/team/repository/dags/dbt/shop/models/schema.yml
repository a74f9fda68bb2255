---
sources:
  - name: raw
    tables:
      - name: orders

models:
  - name: customer_totals
    description: What each customer has spent.
    columns:
      - name: customer_id
        description: The shop's own number.
        data_tests: [unique, not_null]
