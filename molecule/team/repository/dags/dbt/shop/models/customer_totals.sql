{{ config(materialized='table') }}

with final as (
    select customers.id as customer_id, customers.name, spending.orders, spending.total
    from {{ ref('customers') }} as customers
    join {{ ref('spending') }} as spending on spending.customer_id = customers.id
)

select * from final
