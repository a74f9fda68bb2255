{{ config(materialized='ephemeral') }}

select customer_id, count(order_id) as orders, sum(amount) as total
from {{ ref('stg_orders') }}
group by customer_id
