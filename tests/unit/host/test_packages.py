from subprocess import CompletedProcess

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import packages, systemd
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError

DPKG = "installed,nginx,httpd, httpd-cgi (= 1)\nconfig-files,redis-server,\n"


@pytest.fixture
def commands(tmp_path, monkeypatch):
    commands = []

    def run(command, *_, **__):
        commands.append(" ".join(command))
        return CompletedProcess(command, int("no-such" in command), DPKG, "E: Unable to locate")

    monkeypatch.setattr(packages, "_UPDATED", tmp_path / "updated")
    monkeypatch.setattr(packages, "run", run)
    monkeypatch.setattr(systemd, "run", run)
    return commands


def test_what_is_there_or_is_provided_costs_one_question(commands):
    assert not packages.install(["nginx", "httpd-cgi"], ["nginx.service"], {}, False)["changed"]
    assert len(commands) == 1


def test_only_the_missing_are_installed_after_the_mask_and_an_interrupted_dpkg(commands):
    assert packages.install(["nginx", "redis-server"], ["redis.service"], {}, True)["installed"] == ["redis-server"]
    assert len(commands) == 1
    packages.install(["nginx", "redis-server"], ["redis.service"], {}, False)
    mask, configure, update, install = commands[3:]
    assert (mask, configure) == ("systemctl mask -- redis.service", "dpkg --configure --pending")
    assert update.endswith(" update") and install.endswith(" -- redis-server")
    assert "DPkg::Lock::Timeout" in install, "what a killed play left running must be waited for"


def test_a_unit_that_the_host_has_already_is_not_masked(commands, monkeypatch):
    monkeypatch.setattr(systemd, "unit_files", lambda patterns: ["nginx.service"])
    packages.install(["nginx", "libjs-chart.js"], ["nginx.service"], {}, False)
    assert [command for command in commands if "mask" in command] == []
    assert commands[-1].endswith(" -- libjs-chart.js")


def test_fresh_lists_are_read_again_only_if_the_install_fails(commands):
    packages.install(["a"], [], {}, False)
    packages.install(["b"], [], {}, False)
    assert sum(command.endswith(" update") for command in commands) == 1
    with pytest.raises(TaskError, match=r"(?s)Cannot install no-such\..*Unable to locate"):
        packages.install(["no-such"], [], {}, False)
    assert sum(command.endswith(" update") for command in commands) == 2
