---
openlineage_aliases:
  - from: {namespace: "postgres://192.0.2.7:5432"}
    to: {namespace: "postgres://crm.example.com:5432"}
  - from: {namespace: "postgres://crm.example.com:5432", name: "crm.*"}
    to: {name: "crm.public.*"}
