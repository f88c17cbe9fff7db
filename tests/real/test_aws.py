import io
import sys
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from incidents.connections.aws import reading, sdk
from incidents.connections.kinds import AWS_CALLS
from tests.real.programs import running
from tests.support.connections import AWS_KEYS, ask, connect, give, keep_aws_on_loopback
from tests.support.loopback import free_port
from tests.support.workers import run_async


@pytest.fixture
def moto(tmp_path, monkeypatch):
    keep_aws_on_loopback(monkeypatch)
    port = free_port()
    with running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], port, tmp_path):
        yield f"http://127.0.0.1:{port}"


def fill(connection):
    def make(service, call, **parameters):
        return run_async(reading._call(connection, service, call, parameters, "eu-west-1", ("made", "up", None)))

    for name in "abcdefg":
        make("logs", "CreateLogGroup", logGroupName=f"group-{name}")
    policy = '{"Version": "2012-10-17", "Statement": []}'
    role = make("iam", "CreateRole", RoleName="pay", AssumeRolePolicyDocument=policy)["Role"]["Arn"]
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("main.py", "")
    function = {"FunctionName": "pay", "Runtime": "python3.12", "Handler": "main.run", "Role": role}
    make(
        "lambda",
        "CreateFunction",
        Code={"ZipFile": code.getvalue()},
        Environment={"Variables": {"DSN": "hush"}},
        **function,
    )
    load = [
        {"MetricName": "Load", "Timestamp": timezone.now() - timedelta(minutes=ago), "Value": 90 if ago < 10 else 10}
        for ago in range(1, 30)
    ]
    make("cloudwatch", "PutMetricData", Namespace="Shop", MetricData=load)


def test_a_run_reads_from_moto_and_sees_no_environment_value(shop, model, moto, tmp_path, monkeypatch):
    fill(connect(shop, "aws", "aws", moto, **AWS_KEYS))
    give(shop, "aws", regions={"aws": {"default": "eu-west-1"}})
    paged, more, elsewhere, functions, absent, metric, no_metric = ask(
        shop,
        model,
        *[("aws_read", {"operation": "logs:DescribeLogGroups", "parameters": {"limit": size}}) for size in (2, 1)],
        ("aws_read", {"operation": "logs:DescribeLogGroups", "region": "us-west-2"}),
        ("aws_read", {"operation": "lambda:ListFunctions"}),
        ("aws_read", {"operation": "dynamodb:DescribeTable", "parameters": {"TableName": "absent"}}),
        *[("aws_metric", {"namespace": "Shop", "metric": name}) for name in ("Load", "Absent")],
    )
    assert "logGroups (7)" in paged and "logGroups (5)" in more and "Pages remain" in more and "No data" in elsewhere
    assert '"DSN":"(not shown)"' in functions and "hush" not in model.everything_sent
    assert absent.startswith("Error:") and "ResourceNotFoundException" in absent
    assert "from 10 to 90" in metric and "No data" in no_metric

    (tmp_path / "identity").write_text("made-up")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/pay")
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / "identity"))
    assert connect(shop, "pod", "aws", moto, machine_credentials=True).status == "active"


def test_every_listed_call_exists_and_pages_by_one_plain_token():
    for service, names in AWS_CALLS.items():
        for name in names:
            assert sdk._model(service).operation_model(name)
            assert all(not token or token.isidentifier() for token in sdk.paging(service, name)), name
