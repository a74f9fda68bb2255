"""Seeded random text, in our settings and in the owner's file, as java.util.Properties reads it."""

import random
import shutil

from ansible_collections.lineage.stack.plugins.module_utils.producers import properties
from ansible_collections.lineage.stack.plugins.module_utils.producers.additions import Additions, Wanted

PIECES = [*"ab=:#! \t\f\\\\\n\r'\"$%,;é€😀\x01\x7f\x85\u2028", "\r\n", "\\\n", "\\n", "\\u0041", "${x}"]
MARKERS = ["\n# END lineage.stack\n", "\n# BEGIN lineage.stack\n"]
LISTENER = "io.openlineage.spark.agent.OpenLineageSparkListener"


def text(chance, pieces=PIECES, longest=12):
    return "".join(chance.choices(pieces, k=chance.randint(0, longest)))


def value(chance):
    """An inventory's text loses a last newline, and an empty one is no value."""
    return text(chance, PIECES + MARKERS) + chance.choice("x \\é")


def owners_file(chance):
    return text(chance, longest=40).encode()


def keep(path, folder, number):
    return shutil.copy(path, folder / f"{number}.properties")


def test_any_key_and_value_is_read_back(java_reads, tmp_path):
    chance = random.Random(1)
    settings = {text(chance): text(chance) for _ in range(3000)}
    (tmp_path / "file").write_text(properties.render(settings))
    assert java_reads([tmp_path / "file"]) == [(settings, settings)]
    assert properties.parse(properties.render(settings)) == settings


def test_any_file_is_parsed_as_java_parses_it(java_reads, tmp_path):
    chance, paths = random.Random(2), [tmp_path / str(number) for number in range(1000)]
    for path in paths:
        path.write_bytes(owners_file(chance))
    for path, (expected, _) in zip(paths, java_reads(paths), strict=True):
        # Java makes an empty key of a lone backslash at the very end, which no engine reads.
        found = properties.parse(path.read_bytes().decode())
        assert found | {"": ""} == expected | {"": ""}, path.read_bytes()


def test_spark_reads_our_text_and_the_owners(java_reads, fake_spark, tmp_path):
    chance, cases, paths = random.Random(3), [], []
    for number in range(40):
        defaults = fake_spark.write("conf/spark-defaults.conf", owners_file(chance))
        name, tag = value(chance), value(chance)
        paths.append(keep(defaults, tmp_path, f"{number}-before"))
        fake_spark.play(app_name=name, overrides={"job.owners.team": tag})
        paths.append(keep(defaults, tmp_path, number))
        cases.append({"spark.openlineage.appName": name, "spark.openlineage.job.owners.team": tag})
    found = [utf8 for utf8, _ in java_reads(paths)]
    for ours, before, after in zip(cases, found[::2], found[1::2], strict=True):
        before.pop("", None)
        assert after.items() >= (before | ours | {"spark.extraListeners": LISTENER}).items()


def test_trino_reads_our_text_and_the_owners(java_reads, fake_trino, tmp_path):
    chance, cases, paths = random.Random(4), [], []
    ours = fake_trino.home / "etc/lineage-stack-listener-1.properties"
    for number in range(40):
        header, other = value(chance), f"/etc/{value(chance).replace(',', '')}.properties"
        own = properties.render({"event-listener.config-files": other}).encode() + owners_file(chance)
        config = fake_trino.write("etc/config.properties", own)
        fake_trino.play(overrides={"transport.headers": header})
        paths += [keep(config, tmp_path, f"{number}-config"), keep(ours, tmp_path, number)]
        cases.append((f"{other},{ours}", header))
    found = java_reads(paths)
    for (listed, header), configs, listeners in zip(cases, found[::2], found[1::2], strict=True):
        assert [config["event-listener.config-files"] for config in configs] == [listed] * 2
        assert [read["openlineage-event-listener.transport.headers"] for read in listeners] == [header] * 2


def test_any_file_gets_its_own_bytes_back(tmp_path):
    chance, path = random.Random(5), tmp_path / "file"
    for _ in range(100):
        original = chance.choice([owners_file(chance), chance.randbytes(20), b""])
        path.write_bytes(original)
        wanted = Wanted(blocks={path: properties.render({"key": value(chance)})})
        assert Additions("role").apply(wanted, check_mode=False)
        assert path.read_bytes().startswith(original)
        assert not Additions("role").apply(wanted, check_mode=False)
        Additions("role").apply(Wanted(), check_mode=False)
        assert path.read_bytes() == original
