"""The command line: python -m sandbox."""

import argparse
import sys

from docker.errors import DockerException

from sandbox import clean, demo, hosts, images, programs, warm
from sandbox.common import SandboxError, say


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m sandbox", description="Test hosts in containers.")
    commands = parser.add_subparsers(dest="action", required=True)
    up = commands.add_parser("up", help="start hosts, and print the path of their inventory")
    down = commands.add_parser("down", help="remove a stack")
    restart = commands.add_parser("restart", help="reboot a host")
    run = commands.add_parser("run", help="run a command as root in a host")
    commands.add_parser("demo", help="deploy everything on one host, and open it to a browser")
    commands.add_parser("clean", help="remove all that this checkout made")
    commands.add_parser("programs", help="as root on Debian, install the programs that the tests use")
    for command in (up, down, restart, run):
        command.add_argument("stack", metavar="STACK")
    up.add_argument("hosts", nargs="+", metavar="HOST[:RELEASE]", help="RELEASE is Debian's: 12 (default) or 13")
    up.add_argument("--warm", action="store_true", help="with the packages and environments that a play installs")
    for command in (restart, run):
        command.add_argument("host", metavar="HOST")
    run.add_argument("program", metavar="PROGRAM")
    run.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser


def main(words: list[str] | None = None) -> int:
    options = _parser().parse_args(words)
    try:
        match options.action:
            case "up":
                print(hosts.up(options.stack, options.hosts, warm.image if options.warm else images.host_image))
            case "down":
                hosts.down(options.stack)
            case "restart":
                hosts.restart(options.stack, options.host)
            case "run":
                result = hosts.run(options.stack, options.host, [options.program, *options.arguments], check=False)
                sys.stdout.write(result.stdout)
                sys.stderr.write(result.stderr)
                return result.returncode
            case "demo":
                demo.demo()
            case "programs":
                programs.provide()
            case "clean":
                clean.clean()
    except SandboxError as error:
        say(str(error))
        return 1
    except DockerException as error:
        say(f"the Docker engine refused: {getattr(error, 'explanation', error)}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
