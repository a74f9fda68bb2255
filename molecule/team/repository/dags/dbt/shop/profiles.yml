---
shop:
  target: finance
  outputs:
    finance:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('SHOP_PORT') | as_number }}"
      dbname: shop
      user: shop
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"
      schema: finance
