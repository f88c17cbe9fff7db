"""The kinds of connection, and the operations that each can be allowed."""

from django.db import models


class Kind(models.TextChoices):
    PROMETHEUS = "prometheus"
    LOKI = "loki"
    KUBERNETES = "kubernetes"
    AWS = "aws", "AWS"
    HTTP = "http", "HTTP"
    SEARXNG = "searxng", "Web search (SearXNG)"
    MCP = "mcp", "MCP server"


# A list of what is safe, since names do not tell: GetSecretValue and DescribeInstanceAttribute only "read" too.
AWS_CALLS = {
    "autoscaling": ("DescribeAutoScalingGroups", "DescribeScalingActivities"),
    "cloudtrail": ("LookupEvents",),
    "cloudwatch": ("DescribeAlarmHistory", "DescribeAlarms", "GetMetricData", "ListMetrics"),
    "dynamodb": ("DescribeTable", "ListTables"),
    "ec2": ("DescribeInstanceStatus", "DescribeInstances", "DescribeSecurityGroups", "DescribeVolumes"),
    "ecs": ("DescribeServices", "DescribeTasks", "ListClusters", "ListServices", "ListTasks"),
    "eks": ("DescribeCluster", "DescribeNodegroup", "ListClusters", "ListNodegroups"),
    "elasticache": ("DescribeCacheClusters", "DescribeEvents"),
    "elbv2": ("DescribeLoadBalancers", "DescribeTargetGroups", "DescribeTargetHealth"),
    "lambda": ("GetFunctionConfiguration", "ListFunctions"),
    "logs": ("DescribeLogGroups", "FilterLogEvents"),
    "rds": ("DescribeDBClusters", "DescribeDBInstances", "DescribeEvents"),
    "sqs": ("GetQueueAttributes", "ListQueues"),
}
WRITING = ("POST", "PUT", "PATCH", "DELETE")

# What a new connection is allowed, unless it says otherwise. An MCP server's operations are its own tools.
USUAL: dict[str, tuple[str, ...]] = {
    Kind.PROMETHEUS: ("query", "discover"),
    Kind.LOKI: ("query", "discover"),
    Kind.KUBERNETES: ("list", "describe", "logs"),
    Kind.AWS: tuple(f"{service}:*" for service in AWS_CALLS),
    Kind.HTTP: ("GET",),
    Kind.SEARXNG: ("search",),
}
OPERATIONS = USUAL | {
    Kind.AWS: (*USUAL[Kind.AWS], *(f"{service}:{call}" for service, calls in AWS_CALLS.items() for call in calls)),
    Kind.HTTP: ("GET", "HEAD", *WRITING),
}
