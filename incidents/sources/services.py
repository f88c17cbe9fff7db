from incidents.sources.models import Source
from policies import audit, configuration


def replace_token(source: Source, actor: audit.Actor) -> str:
    """The old token stops working at once."""
    with configuration.changing(source, actor):
        token = source.make_token()
        source.save()
    return token
