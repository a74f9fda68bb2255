select id as order_id, customer_id, {{ var('amount', 'amount') }} as amount
from {{ source('raw', 'orders') }}
