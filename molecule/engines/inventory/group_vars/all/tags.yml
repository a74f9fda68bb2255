---
lineage_datasets:
  - {name: shop.raw.customers, owners: [crm], description: One row for each customer.}
  - {name: "shop.raw.customers.*_name", tags: [pii]}
lineage_tags:
  - {name: pii, forbidden_in: [analytics.customer_segments]}
