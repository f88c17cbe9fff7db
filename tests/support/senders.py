TOKEN = "a-token-for-the-tests"
SOURCES_AND_POLICY = {
    "sources": [
        {"slug": "prom", "format": "alertmanager", "token": TOKEN},
        {"slug": "events", "format": "firstwatch", "token": TOKEN},
    ],
    "policies": [{"slug": "everything", "group_by": ["alertname"]}],
}


def alertmanager_body(*alerts, status="firing"):
    """Each alert is its labels, or a whole alert if it has a `labels` key."""
    whole = [{"status": status} | (alert if "labels" in alert else {"labels": alert}) for alert in alerts]
    return {"version": "4", "status": status, "alerts": whole}
