from html.parser import HTMLParser


def typed_into(html):
    """What a browser would send of a page's fields, as they stand."""
    reader = _Fields()
    reader.feed(html)
    return reader.values


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.inside = {}, (None, None)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = None if "disabled" in given else given.get("name")
        if tag in ("select", "textarea"):
            self.inside = (tag, name)
        elif tag == "option" and "selected" in given and self.inside[1]:
            self.values[self.inside[1]] = given["value"]
        elif tag == "input" and name and given.get("type") == "checkbox":
            if "checked" in given:
                self.values.setdefault(name, []).append(given.get("value", "on"))
        elif tag == "input" and name:
            self.values[name] = given.get("value") or ""

    def handle_data(self, data):
        if self.inside[0] == "textarea" and self.inside[1]:
            self.values[self.inside[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag == self.inside[0]:
            self.inside = (None, None)
