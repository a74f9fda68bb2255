"""The warm image itself, before any boot."""

from sandbox import engine, warm

LOOK = """
grep -rls 'PRIVATE KEY' /etc /home /root /var
find /etc/machine-id /home/deploy/.ssh -type f -size +0
find /etc /var /usr/local -name '*lineage*' -o -name '*airflow*' -o -name '*marquez*'
find /opt -maxdepth 4 -name .complete -path '*/releases/*' | cut -d/ -f3 | sort
"""


def test_it_has_the_releases_and_no_key_identity_or_configuration():
    found = engine.client().containers.run(
        warm.image("12"), ["sh", "-c", LOOK], labels=engine.LABELS, network_mode="none", remove=True
    )
    assert found.decode().split() == ["airflow", "lineage-agent"]
