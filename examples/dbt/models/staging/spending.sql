{{ config(materialized='ephemeral') }}

select customer_id, count(id) as orders, sum(total) as spent
from {{ source('raw', 'orders') }}
group by customer_id
