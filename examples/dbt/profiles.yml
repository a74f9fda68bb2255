---
# example_dbt.py sets these variables from Airflow's connection. dbt hides those that start with DBT_ENV_SECRET_.
shop:
  target: warehouse
  outputs:
    warehouse:
      type: postgres
      host: "{{ env_var('SHOP_HOST') }}"
      port: "{{ env_var('SHOP_PORT') | as_number }}"
      dbname: "{{ env_var('SHOP_DATABASE') }}"
      user: "{{ env_var('SHOP_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_SHOP_PASSWORD') }}"
      schema: marts
