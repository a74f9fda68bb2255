---
# Generated from the argument specs by python docs/generate_variables.py.
marquez_image: "marquezproject/marquez:0.51.1"
marquez_web_image: "marquezproject/marquez-web:0.51.1"
marquez_db_image: "postgres:16"
marquez_web_enabled: "{{ true }}"
marquez_port: 5000
marquez_admin_port: 5001
marquez_web_port: 3000
marquez_intake_port: 5002
marquez_local_users: []
marquez_data_dir: "/var/lib/marquez"
marquez_database: {"port": 5432, "name": "marquez", "user": "marquez"}
marquez_pool_size: 16
marquez_log_level: "INFO"
marquez_db_config: {}
