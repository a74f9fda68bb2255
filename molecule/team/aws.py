"""moto, as a stand-in for S3 and Secrets Manager that checks each request's signature.

aws.py PORT FILE: serves the bucket team-logs on loopback, and writes its only keys to FILE once it is ready.
"""

import json
import sys
import threading
from pathlib import Path

import boto3
from moto import settings
from moto.server import ThreadedMotoServer

port, file = int(sys.argv[1]), Path(sys.argv[2])
ThreadedMotoServer("127.0.0.1", port, verbose=False).start()
session, endpoint = boto3.Session("dummy", "dummy", region_name="us-east-1"), f"http://127.0.0.1:{port}"
session.client("s3", endpoint_url=endpoint).create_bucket(Bucket="team-logs")
for name, value in json.loads(Path(__file__).with_name("aws_secrets.json").read_text()).items():
    session.client("secretsmanager", endpoint_url=endpoint).create_secret(Name=name, SecretString=value)

iam = session.client("iam", endpoint_url=endpoint)
iam.create_user(UserName="airflow")
actions = ["s3:PutObject", "s3:GetObject", "s3:HeadObject", "s3:ListBucket", "secretsmanager:GetSecretValue"]
policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, "Resource": "*"}]}
iam.put_user_policy(UserName="airflow", PolicyName="airflow", PolicyDocument=json.dumps(policy))
key = iam.create_access_key(UserName="airflow")["AccessKey"]
settings.INITIAL_NO_AUTH_ACTION_COUNT = 0

file.with_suffix(".new").write_text(
    json.dumps({"access_key": key["AccessKeyId"], "secret_key": key["SecretAccessKey"]})
)
file.with_suffix(".new").rename(file)
threading.Event().wait()
