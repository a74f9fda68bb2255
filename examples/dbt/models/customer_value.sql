with final as (
    select customers.customer_id, customers.email, customers.region, spending.orders, spending.spent
    from {{ ref('located_customers') }} as customers
    join {{ ref('spending') }} as spending using (customer_id)
)

select * from final
