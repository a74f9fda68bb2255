---
lineage_examples_enabled: true
lineage_examples_database: {password: shop-test-password}
lineage_examples_scheduled: false
lineage_examples_run: true
