ROLES = {"Roster": ("editor", "editor"), "Channel": ("viewer", "admin")}


def fill(shop):
    shop.apply(
        rosters=[{"slug": "on-call", "members": [f"{shop.slug}-editor"], "emails": ["ops@example.com"]}],
        channels=[{"slug": "hook", "kind": "webhook", "url": "http://127.0.0.1:9/", "secret": "a sample"}],
        policies=[
            {"slug": "staged", "stages": [{"analysis": True}, {"channel": "hook", "roster": "on-call"}]},
        ],
    )
