ROLES = {"PipelineRule": ("viewer", "admin")}


def fill(shop):
    rule = {"slug": "quiet-probes", "source": "events", "action": "drop", "match": {"contains": "GET /healthz"}}
    shop.apply(pipeline_rules=[rule])
