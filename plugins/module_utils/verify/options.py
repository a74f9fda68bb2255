"""The options that the modules which talk to Airflow and Marquez share."""

SERVICE_OPTIONS = {
    "url": {"type": "str", "required": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "token": {"type": "str", "no_log": True},
    "ca_cert": {"type": "str"},
    "allow_http": {"type": "bool", "default": False},
}
RELAY_OPTIONS = {
    "name": {"type": "str", "required": True},
    "url": {"type": "str", "required": True},
    "stored": {"type": "bool", "default": False},
}
READ_BACK_OPTIONS = {
    "marquez": {"type": "dict", "options": SERVICE_OPTIONS},
    "namespace": {"type": "str", "required": True},
    "relays": {"type": "list", "elements": "dict", "options": RELAY_OPTIONS},
    "timeout": {"type": "int", "default": 180},
    "lineage_timeout": {"type": "int", "default": 30},
}
EXPECT_OPTIONS = {
    "inputs": {"type": "list", "elements": "raw"},
    "outputs": {"type": "list", "elements": "raw"},
    "columns": {"type": "dict"},
    "tasks": {"type": "dict"},
}
