{{ config(materialized='incremental', unique_key='day') }}

select ordered_at::date as day, sum(total) as revenue
from {{ source('raw', 'orders') }}
{% if is_incremental() %}
where ordered_at >= (select max(day) from {{ this }})
{% endif %}
group by 1
