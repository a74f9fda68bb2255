import base64
import http.server
import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.producers import properties, trust_store
from ansible_collections.lineage.stack.plugins.module_utils.producers.spark import jar as listener_jar

JAR = "jars/openlineage-spark_2.13-1.53.0.jar"
DEFAULTS = "conf/spark-defaults.conf"


def effective(spark):
    return properties.parse((spark.home / DEFAULTS).read_text())


def test_a_spark_without_settings_is_left_as_it_was_found(fake_spark, records):
    before = fake_spark.tree()
    assert fake_spark.play(check=True)["changed"]
    assert (fake_spark.tree(), records.exists()) == (before, False)
    assert fake_spark.play(delivery="direct")["changed"]
    assert not fake_spark.play(delivery="direct")["changed"]
    assert fake_spark.play(enabled=False)["changed"]
    assert (fake_spark.tree(), list(records.iterdir())) == (before, [])
    assert not fake_spark.play(enabled=False)["changed"]


def test_the_owners_listeners_stay_also_when_added_later(fake_spark):
    path = fake_spark.write(DEFAULTS, "spark.extraListeners a.A, \\\n  b.B\nspark.ssl.keyPassword hunter2\n")
    path.chmod(0o640)
    assert "hunter2" not in json.dumps(fake_spark.play())
    assert effective(fake_spark)["spark.extraListeners"] == f"a.A,b.B,{listener_jar.CLASS}"
    assert effective(fake_spark)["spark.openlineage.transport.url"] == "http://127.0.0.1:5110"
    path.write_text(path.read_text() + "spark.extraListeners c.C\n")
    fake_spark.play()
    assert effective(fake_spark)["spark.extraListeners"] == f"c.C,{listener_jar.CLASS}"
    fake_spark.play(enabled=False)
    assert path.read_text().endswith("b.B\nspark.ssl.keyPassword hunter2\nspark.extraListeners c.C\n")
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_linked_file_stays_a_link(fake_spark):
    target = fake_spark.write("elsewhere/defaults", "a b\n")
    (fake_spark.home / "conf").mkdir()
    (fake_spark.home / DEFAULTS).symlink_to(target)
    fake_spark.play()
    assert (fake_spark.home / DEFAULTS).is_symlink()
    assert listener_jar.CLASS in target.read_text()


def test_the_jar_follows_scala_and_the_version(fake_spark):
    fake_spark.play()
    (fake_spark.home / "jars/spark-core_2.13-4.0.1.jar").rename(fake_spark.home / "jars/spark-core_2.12-3.5.1.jar")
    fake_spark.play(version="1.60.0")
    assert [path.name for path in fake_spark.home.glob("jars/openl*")] == ["openlineage-spark_2.12-1.60.0.jar"]


def test_a_damaged_jar_is_replaced_and_the_owners_own_is_kept(fake_spark):
    fake_spark.play()
    sound = (fake_spark.home / JAR).read_bytes()
    fake_spark.write(JAR, "cut short")
    assert fake_spark.play()["changed"]
    assert (fake_spark.home / JAR).read_bytes() == sound
    fake_spark.play(enabled=False)
    fake_spark.write(JAR, sound)
    fake_spark.play()
    fake_spark.play(enabled=False)
    assert (fake_spark.home / JAR).exists()


@pytest.mark.parametrize(
    ("files", "block", "message"),
    [
        ({}, {"checksum": "0" * 64}, "has the SHA-256"),
        ({}, {"checksum": None}, "should have 5d84b0ae"),
        ({}, {"checksum": {"2.12": "0" * 64}, "version": "1.0.0"}, "Scala 2.13"),
        ({}, {"home": "/nowhere"}, "Set spark_lineage.home"),
        ({}, {"user": "nobody-here"}, "spark_lineage.user"),
        ({}, {"delivery": "direct", "group": "nobody-here"}, "spark_lineage.group"),
        ({"jars/openlineage-spark_2.13-1.9.0.jar": "x"}, {}, "two would clash"),
        ({DEFAULTS: "spark.openlineage.transport.url http://other"}, {"delivery": "direct"}, "token elsewhere"),
        ({DEFAULTS: "# BEGIN lineage.stack\na b\n"}, {}, "without its END"),
    ],
)
def test_a_refusal_changes_nothing(fake_spark, files, block, message):
    for name, content in files.items():
        fake_spark.write(name, content)
    before = fake_spark.tree()
    with pytest.raises(TaskError, match=message):
        fake_spark.play(**block)
    assert fake_spark.tree() == before


def test_a_mirror_with_a_login_gives_the_jar(fake_spark):
    content, asked = Path(fake_spark.jar["jar"]).read_bytes(), []

    class Mirror(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, base64.b64decode(self.headers["Authorization"].split()[1])))
            self.send_response(200 if "1.53.0" in self.path else 404)
            self.end_headers()
            self.wfile.write(content)

    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        mirror = {"jar": None, "repository": f"http://me:p%40ss@127.0.0.1:{server.server_port}/maven/"}
        try:
            assert [fake_spark.play(**mirror)["changed"] for _ in range(2)] == [True, False]
            assert asked == [(f"/maven/io/openlineage/openlineage-spark_2.13/1.53.0/{Path(JAR).name}", b"me:p@ss")]
            with pytest.raises(TaskError, match=r"Cannot download http://127\.0\.0\.1.*404"):
                fake_spark.play(**mirror, version="9.9.9")
        finally:
            server.shutdown()
    assert (fake_spark.home / JAR).read_bytes() == content


def test_the_token_is_in_one_closed_file_only(fake_spark):
    assert "t0ken" not in json.dumps(fake_spark.play(delivery="direct"))
    holders = {name: mode for name, (mode, content) in fake_spark.tree().items() if b"t0ken" in (content or b"")}
    assert holders == {"conf/lineage-stack-openlineage.yml": 0o100640}
    script = '. "$0"; cat "$OPENLINEAGE_CONFIG"'
    config = json.loads(subprocess.check_output(["sh", "-c", script, fake_spark.home / "conf/spark-env.sh"]))
    assert config["transport"]["auth"]["apiKey"] == "t0ken;=#"
    assert config["transport"]["endpoint"] == "/open lineage/api/v1/lineage"
    fake_spark.play()
    assert [path.name for path in fake_spark.home.glob("conf/*")] == ["spark-defaults.conf"]


@pytest.mark.skipif(not shutil.which("keytool"), reason="No Java is installed")
def test_the_private_ca_joins_the_public_ones(fake_spark, ca_file):
    def fingerprints(store):
        listing = subprocess.check_output(["keytool", "-list", "-keystore", store, "-storepass", "changeit"], text=True)
        return {line for line in listing.splitlines() if "SHA-256" in line}

    fake_spark.write(DEFAULTS, "spark.driver.defaultJavaOptions -Da=1\n")
    block = {"delivery": "direct", "connection": {"url": "https://catalog.example.com", "ca_cert": ca_file}}
    assert [fake_spark.play(**block)["changed"] for _ in range(2)] == [True, False]
    store = fake_spark.home / "conf" / trust_store.NAME
    assert effective(fake_spark)["spark.driver.defaultJavaOptions"] == f"-Da=1 {trust_store.OPTION}={store}"
    public, ours = fingerprints(trust_store.java_home(None, "") / "lib/security/cacerts"), fingerprints(store)
    assert public < ours
    assert len(ours - public) == 1

    # The owner's own store would win over ours from the later option, so ours goes there.
    theirs = shutil.copy(trust_store.java_home(None, "") / "lib/security/cacerts", fake_spark.home / "theirs")
    fake_spark.write(DEFAULTS, f"spark.driver.extraJavaOptions {trust_store.OPTION}={theirs}\n")
    fake_spark.play(**block)
    assert effective(fake_spark)["spark.driver.extraJavaOptions"].endswith(f"{theirs} {trust_store.OPTION}={store}")
