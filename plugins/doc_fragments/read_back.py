"""The options of modules that read a DAG run's lineage back."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  airflow:
    description: Airflow's REST API. Its version is detected.
    type: dict
    required: true
    suboptions: &service
      url:
        description: The address, with any path prefix and without C(/api).
        type: str
        required: true
      username:
        description: A user who may read, and in Airflow trigger the DAG.
        type: str
      password:
        description: That user's password.
        type: str
      token:
        description: A bearer token, used in place of the login.
        type: str
      ca_cert:
        description: The CA to trust, as PEM text or as a path on the host that runs the module.
        type: str
      allow_http:
        description: Lets the login or token travel over C(http://) beyond loopback, which is otherwise refused.
        type: bool
        default: false
  marquez:
    description: Where the run is read back.
    type: dict
    suboptions: *service
  namespace:
    description: The job namespace in which the run must appear.
    type: str
    required: true
  relays:
    description: The relays on this host, when it is the only one that produces events.
    type: list
    elements: dict
    suboptions:
      name:
        description: The connection's name.
        type: str
        required: true
      url:
        description: The address that the relay listens on.
        type: str
        required: true
      stored:
        description: Whether this connection leads to O(marquez).
        type: bool
        default: false
"""
