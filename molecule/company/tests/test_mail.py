"""Mail reaches a server that wants STARTTLS, under the company's CA, and a login."""

import email

from stack import wait_for


def subjects(stack, recipient):
    files = stack.run("office", "find /home/deploy/mail/new -type f", check=False).split()
    mails = (email.message_from_string(stack.run("office", ["cat", file])) for file in files)
    return [" ".join(mail["Subject"].split()) for mail in mails if recipient in mail["To"]]


def test_airflow_mails_a_tasks_failure(stack):
    stack.run("flow", "airflow dags trigger failing")
    (subject,) = wait_for("the mail", lambda: subjects(stack, "analysts@company.test"))
    assert "stumble" in subject


def test_a_monitor_without_a_channel_mails_the_admin(stack):
    stack.run("flow", "systemctl stop airflow-scheduler")
    try:
        stack.run("flow", "lineage-agent monitor pulse", check=False)
    finally:
        stack.run("flow", "systemctl start airflow-scheduler")
    wait_for("the alert", lambda: "[critical] scheduler@flow" in subjects(stack, "platform@company.test"))
