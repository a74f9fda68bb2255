"""A branch that Airflow's hosts follow, on a git server whose account is git."""

import json
from dataclasses import dataclass

from stack import Stack, wait_for


@dataclass
class Branch:
    stack: Stack
    server: str
    folder: str = "/home/git/dags.git"

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return self.stack.run(self.server, ["runuser", "-u", "git", "--", "git", "-C", self.folder, *who, *arguments])

    def push(self, contents):
        for name, text in contents.items():
            self.stack.write(self.server, f"{self.folder}/{name}", text)
        self.stack.run(self.server, "chown -R git: /home/git")
        self.git("add", "--all")
        self.git("commit", "--message=change")
        return self.git("rev-parse", "HEAD")

    def problem(self, commit, host="solo"):
        """What the host's follower says of the commit, once it has looked at it."""

        def status():
            found = json.loads(self.stack.run(host, "cat /opt/airflow/follower/status.json", check=False) or "{}")
            return commit in (found.get("attempt") or ()) and found

        return wait_for("the follower", status, 400)["problem"]
