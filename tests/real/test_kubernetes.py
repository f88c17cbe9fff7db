import json

from incidents.connections.kubernetes import reading
from tests.real.cluster import cluster
from tests.support.connections import ask, connect, give
from tests.support.loopback import eventually

APPS, CORE = "/apis/apps/v1/namespaces/shop", "/api/v1/namespaces/shop"
MERGE = {"Content-Type": "application/merge-patch+json"}


def workload(name, version, **spec):
    container = {
        "name": "app",
        "image": f"shop/{name}:{version}",
        "env": [{"name": "POOL", "value": f"hush-{version}"}],
    }
    template = {"metadata": {"labels": {"app": name}}, "spec": {"nodeName": "one", "containers": [container]}}
    applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(template)}
    return {
        "metadata": {"name": name, "annotations": applied},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template, **spec},
    }


def roll_out_a_crashing_version(admin):
    def pods(image):
        return [
            one for one in admin.get(f"{CORE}/pods").json()["items"] if one["spec"]["containers"][0]["image"] == image
        ]

    admin.post("/api/v1/namespaces", json={"metadata": {"name": "shop"}}).raise_for_status()
    admin.post(f"{CORE}/configmaps", json={"metadata": {"name": "settings"}, "data": {"DSN": "hush"}})
    admin.post(f"{APPS}/deployments", json=workload("api", 1, replicas=4)).raise_for_status()
    admin.post(f"{APPS}/daemonsets", json=workload("agent", 1)).raise_for_status()
    eventually(lambda: len(pods("shop/api:1")) == 4 and admin.get(f"{APPS}/controllerrevisions").json()["items"], 60)
    admin.patch(f"{APPS}/daemonsets/agent", json=workload("agent", 2), headers=MERGE).raise_for_status()
    admin.patch(f"{APPS}/deployments/api", json=workload("api", 2), headers=MERGE).raise_for_status()
    name = eventually(lambda: pods("shop/api:2"))[0]["metadata"]["name"]
    eventually(lambda: len(admin.get(f"{APPS}/controllerrevisions").json()["items"]) == 2)
    crashing = {
        **{"name": "app", "image": "shop/api:2", "imageID": "", "ready": False, "restartCount": 7},
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137, "containerID": "containerd://1"}},
    }
    status = {"status": {"phase": "Running", "containerStatuses": [crashing]}}
    admin.patch(f"{CORE}/pods/{name}/status", json=status, headers=MERGE).raise_for_status()
    return name


def test_a_run_reads_a_real_cluster_and_sees_no_environment_value(shop, model, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "PAGE", 2)
    with cluster(tmp_path) as (admin, settings):
        pod = roll_out_a_crashing_version(admin)
        for slug, wrong, words in [("a", {"ca_certificate": ""}, "not trusted"), ("b", {"token": "other"}, "401")]:
            assert words in shop.apply(connections=[{"slug": slug, "kind": "kubernetes", **settings | wrong}]).notes[0]
        connect(shop, "cluster", "kubernetes", **settings)
        give(shop, "cluster")
        described = [("deploy", "api"), ("pod", pod), ("ds", "agent"), ("cm", "settings"), ("pod", "absent")]
        pods, none, events, log, node, deployment, of_pod, daemons, config, absent = ask(
            shop,
            model,
            *[("kubernetes_list", {"kind": kind}) for kind in ("pods", "jobs", "events")],
            ("kubernetes_logs", {"pod": pod, "namespace": "shop"}),
            ("kubernetes_describe", {"kind": "node", "name": "one"}),
            *[("kubernetes_describe", {"kind": kind, "name": name, "namespace": "shop"}) for kind, name in described],
        )
    assert "CrashLoopBackOff" in pods.splitlines()[1] and pods.count("| api-") >= 4
    assert "No data" in none and "SuccessfulCreate" in events and "starting" in log and "InternalIP" in node
    for told in (deployment, of_pod):
        assert "image: shop/api:1 -> shop/api:2" in told and "env[POOL].value: changed (not shown)" in told
        assert "OOMKilled with exit code 137" in told and "fatal: out of memory" in told
    assert "ScalingReplicaSet" in deployment and "shop/agent:1 -> shop/agent:2" in daemons and "DSN" in config
    assert absent.startswith("Error:") and "not found" in absent
    assert "hush" not in model.everything_sent and "managedFields" not in model.everything_sent
