"""Users' text, as a host's own systemd hands it to a service."""

import json

from ansible_collections.lineage.stack.plugins.filter import quoting
from sandbox import hosts
from texts import texts

REPORT = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"
WRITE = "import sys; open(sys.argv[1], 'w', encoding='utf-8', newline='').write(sys.argv[2])"


def test_a_service_gets_its_arguments_and_its_environment(stack):
    words = ["", ";", *texts(300)]
    variables = {f"V{index}": text for index, text in enumerate(words)}
    unit = f"""[Service]
Type=oneshot
EnvironmentFile=/run/reads.env
ExecStart={quoting.unit_command(["/usr/bin/python3", "-c", REPORT, *words])}
StandardOutput=truncate:/run/reads.json
"""
    host = hosts.get(stack, "a")
    host.run(["python3", "-c", WRITE, "/run/reads.env", quoting.to_env_file(variables)])
    host.run(["python3", "-c", WRITE, "/run/systemd/system/reads.service", unit])
    arguments, environment = json.loads(host.run("systemctl start reads.service && cat /run/reads.json").stdout)
    assert arguments == words
    assert {name: environment.get(name) for name in variables} == variables
