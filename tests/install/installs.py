"""Installs the working tree as users do, and runs Ansible outside the checkout with none of its settings.

python tests/install/installs.py wheel -- -i /path/to/hosts.yml    # lineage.stack.site, to its verified end
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(sys.executable).parent
WAYS = ("wheel", "pip-git", "archive", "galaxy-git")
OLDEST = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"].removeprefix(">=")
CURRENT = version("ansible-core")


def call(*command, check=True, **more):
    more.setdefault("env", environment())
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **more
    )
    assert not (check and done.returncode), f"{' '.join(map(str, command))}\n{done.stdout}"
    return done.stdout


def environment(**more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHON"))}
    return kept | {"LC_ALL": "C.UTF-8"} | more


def snapshot(folder):
    """A repository whose one commit is the working tree."""
    for name in call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if name and os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), ("commit", "--message=snapshot")):
        call("git", *identity, *command, cwd=folder)
    return folder


def build_wheel(source, folder):
    """Also leaves the source distribution, from which the wheel is made."""
    call(TOOLS / "uv", "build", "--python", sys.executable, "--out-dir", folder, source)
    return next(folder.glob("*.whl"))


def build_archive(source, folder):
    call(TOOLS / "ansible-galaxy", "collection", "build", "--output-path", folder, source, cwd=source.parent)
    return next(folder.glob("lineage-stack-*.tar.gz"))


@dataclass
class Install:
    folder: Path

    def program(self, name):
        return self.folder / "venv/bin" / name

    def environment(self, **more):
        (self.folder / "empty.cfg").touch()  # in place of the machine's own ansible.cfg
        return environment(
            ANSIBLE_HOME=str(self.folder / "home"), ANSIBLE_CONFIG=str(self.folder / "empty.cfg"), **more
        )

    def run(self, name, *arguments, check=True, **more):
        return call(self.program(name), *arguments, check=check, cwd=self.folder, env=self.environment(**more))

    @property
    def collection(self):
        homes = [self.folder / "home/collections", *self.folder.glob("venv/lib/*/site-packages")]
        (found,) = (path for home in homes if (path := home / "ansible_collections/lineage/stack").is_dir())
        return found


def install(way, source, folder, core=CURRENT, python=sys.executable):
    made = Install(folder)
    call(TOOLS / "uv", "venv", "--python", python, folder / "venv")
    wanted = "ansible-core" if core == "newest" else f"ansible-core=={core}"
    call(TOOLS / "uv", "pip", "install", "--python", folder / "venv", wanted)
    build = {"wheel": build_wheel, "archive": build_archive}.get(way)
    package = build(source, folder / "dist") if build else f"git+{source.as_uri()}"
    if way in ("wheel", "pip-git"):
        call(sys.executable, "-m", "pip", "--python", folder / "venv", "install", package)
    else:
        made.run("ansible-galaxy", "collection", "install", package)
    return made


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--core", default=CURRENT, help=f"version of ansible-core, from {OLDEST} on, or newest")
    parser.add_argument("--python", default=sys.executable, help="the controller's interpreter")
    parser.add_argument("--playbook", default="site")
    parser.add_argument("way", choices=WAYS)
    parser.add_argument("arguments", nargs="+", help="for ansible-playbook, with absolute paths")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = snapshot(Path(scratch, "source"))
        made = install(options.way, source, Path(scratch, "user"), options.core, options.python)
        shutil.rmtree(source)
        print(re.search(r"core [\d.]+", made.run("ansible", "--version"))[0], made.collection, flush=True)
        command = [made.program("ansible-playbook"), f"lineage.stack.{options.playbook}", *options.arguments]
        return subprocess.run(command, cwd=made.folder, env=made.environment()).returncode


if __name__ == "__main__":
    sys.exit(main())
