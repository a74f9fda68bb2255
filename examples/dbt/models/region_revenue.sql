select region, sum(spent) as revenue
from {{ ref('customer_value') }}
group by region
