select customers.id as customer_id, customers.email, countries.country_name, countries.region
from {{ source('raw', 'customers') }} as customers
join {{ ref('countries') }} as countries on countries.code = customers.country
