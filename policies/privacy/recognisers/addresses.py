"""Postal addresses: a street, a box or a postcode is found first, and then the numbers and places around it."""

from typing import Any

from policies.privacy.recognisers.vocabulary import ORDINARY
from policies.privacy.scanning import Rule, Spans, any_of, before, compiled, value_of, words

_WORD = r"(?:[A-Z][A-Za-z'-]*|[A-Z][a-z]{0,3}\.|\d{1,3}(?:st|nd|rd|th))"
_JOINER = any_of("de del della dei di da do dos das du des la le las los el al van von der den am an na nad of y e i")
_NAME = rf"(?:(?:{_JOINER} ){{0,2}}(?:[dl]')?{_WORD}\b\.? )"
_PLACE = rf"{_NAME}{{0,3}}(?:{_JOINER} ){{0,2}}(?:[dl]')?{_WORD}\b"
_HOUSE = r"\d{1,6}(?:[A-Za-z]|[-/]\d{1,4})?\b"
_STREET = any_of(
    "Street Streets St Str Road Rd Avenue Ave Boulevard Blvd Lane Ln Highway Hwy Parkway Pkwy Crescent Terrace Turnpike"
)
_MAYBE_STREET = any_of("""
    Drive Dr Way Place Pl Court Ct Square Sq Circle Cir Plaza Trail Close Gardens Grove Mews Alley Pike Quay Parade Row
    Walk Hill Heights Expressway Freeway Broadway Esplanade Cove Ridge Crossing
""")
_LEADING = any_of(r"""
    [Rr]ue [Rr]ua [Cc]alle [Aa]venida [Aa]venue Avda\.? Av\.? Boulevard Bd\.? Chemin Allee Impasse Quai Viale Piazza
    Piazzetta Corso Vicolo Strada Paseo Plaza Praca Travessa Estrada Alameda Carrer Carretera Ctra\. Camino C/ [Uu]l\.
    Ulica Aleja [Tt]rg Jalan Jl\. Largo Rodovia
""")
_ENDING = any_of(r"""
    strasse strase str\. gasse weg platz allee damm straat laan plein gracht dreef vej gade vaenget straede gatan vagen
    grand veien vegen gata gaten vegur braut straeti katu ntie kuja polku
""")
_TRAILING = any_of(
    r"u\. utca utja ut ter krt\. rkp\. Strasse Strase Str\. Weg Platz Allee Gasse vei veg gate vag cesta ulica tee"
)
_UNIT = r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|room|bldg|building)\.? #?[A-Z]?\d+[A-Za-z]?\b|# ?\d+\b)"
_STATE = any_of("""
    AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA
    PR RI SC SD TN TX UT VT VA WA WV WI WY
""")
_POSTCODE = r"(?:\d{4,6}(?:-\d{3,4})?|\d{3} \d\d|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"
_BREAK = r"(?:\.?,? ?\r?\n[\s>?,]{0,8}|\.?, ?| {1,2})"
_CUE = (
    r"\b(?i:address(?:es)?(?: is| to| with|:)|(?:lives?|living|lived|located|resides?|staying) (?:at|on|in)"
    r"|(?:office|restaurant|shop|house|home|store) is (?:at|on)|(?:meet|drops?|pick) (?:me|you|us)(?: off| up)? at"
    r"|(?:ship(?:ped)?|deliver(?:ed|y)?|moved|taxi|please return) to|side of|street(?:_address)?[\"']?[:=])"
)

_NUMBERS_BEFORE = compiled(rf"(?:^|[\s\"'(=,])((?:{_UNIT},? )?(?:\d{{1,6}},? ){{0,2}})$")
_REST = compiled(
    rf"(?:\.?{_BREAK}(?:{_UNIT}|{_POSTCODE}|(?:{_JOINER} ){{0,2}}\(?{_WORD}\)?|[a-z]{{2,3}}\s+\d{{5}}\b|\d{{1,3}}\b))*"
)
_REST_IN_LOWER_CASE = compiled(
    rf"(?:{_BREAK}{_UNIT})*(?:(?:{_BREAK}[a-z]+){{1,5}}{_BREAK}\d{{4,6}}\b|(?:, [a-z]+\b){{1,3}})?"
)
_NO_PLACE = words("i info warn warning error debug trace fatal please the it we he she they and can thanks")
_NO_STREET = words("the a an on in of to for down up per and or fast slow same one hard disk default bytes bits")


def _rest(data: bytes, at: int) -> int:
    """Where the unit, town, country and postcode end. The next line is taken only if all of it fits."""
    rest = _REST.match(data, at, at + 160)[0]
    head, broke, last = rest.rpartition(b"\n")
    after = data[at + len(rest) : at + len(rest) + 2]
    if after[:1] in (b":", b"=", b"_", b"@") or after[:1].isalnum() or (after[:1] in b"-./" and after[1:].isdigit()):
        rest = head if broke else rest.rpartition(b" ")[0]
    elif broke and after[:1] == b" " and last.split()[0].lower() in _NO_PLACE | ORDINARY:
        rest = head
    while (parts := rest.rpartition(b" "))[2].lower() in _NO_PLACE:
        rest = parts[0]
    return at + len(rest.rstrip(b" \r\n,.>?"))


def _whole(data: bytes, match: Any) -> Spans:
    start, end = value_of(match)
    if before(data, start, 1) in (b":", b".", b"-") and before(data, start, 2)[:1].isdigit():  # the end of a time
        start = data.index(b" ", start) + 1
    elif numbers := _NUMBERS_BEFORE.search(before(data, start, 32)):
        start -= len(numbers[1])
    lower = _REST_IN_LOWER_CASE.match(data, end, end + 160).end() if data[start:end].islower() else 0
    yield start, max(_rest(data, end), lower)


def _if_named(data: bytes, match: Any) -> Spans:
    """For shapes that a log also has, such as “2 Hard Drive”."""
    start, end = value_of(match)
    named = [word for word in data[start:end].lower().split() if word.isalpha()]
    follows = data[end : end + 2]
    is_more = follows[:1] in (b":", b".", b"-", b"/") and follows[1:].isdigit()
    if not is_more and not _NO_STREET.intersection(named) and not ORDINARY.intersection(named[:1] + named[1:-1]):
        yield from _whole(data, match)


def _via(data: bytes, match: Any) -> Spans:
    return () if match[0].split()[1].isupper() else _whole(data, match)  # not “Via HTTP 2”


RULES = [
    Rule(
        rf"\b{_HOUSE},? {_NAME}{{1,4}}(?:{_STREET}|STREET|ROAD|AVENUE|AVE|BLVD|ST|RD)\b", _whole, rf" (?i:{_STREET})\b"
    ),
    Rule(
        rf"\b{_NAME}{{1,3}}(?:Street|Avenue|Boulevard|Road)\b", _if_named, r"[a-z] (?:Street|Avenue|Boulevard|Road)\b"
    ),
    Rule(rf"\b{_HOUSE} {_NAME}{{1,3}}{_MAYBE_STREET}\b", _if_named, rf" {_MAYBE_STREET}\b"),
    Rule(
        rf"\b{_HOUSE} (?:[a-z]+ |\d+(?:st|nd|rd|th) ){{1,3}}(?:street|road|avenue|boulevard|blvd|lane|ave|st|rd)\b",
        _if_named,
        rf" (?i:{_STREET})\b",
    ),
    Rule(
        rf"\b{_LEADING} (?:{_PLACE}|[a-z]+(?: [a-z]+){{0,2}}),? {_HOUSE}|\b{_HOUSE},? {_LEADING} (?:{_PLACE}|[a-z]+)",
        _whole,
        rf"\b{_LEADING} ",
    ),
    Rule(rf"\bVia {_PLACE},? {_HOUSE}", _via, r"\bVia "),
    Rule(rf"\b{_NAME}{{0,2}}[A-Za-z-]{{3,}}{_ENDING} {_HOUSE}", _whole, rf"[a-z]{_ENDING} \d"),
    Rule(rf"\b{_NAME}{{1,3}}(?:[a-z]+ )?{_TRAILING} {_HOUSE}", _if_named, rf" {_TRAILING} \d"),
    Rule(r"(?i)\b(?:p\.? ?o\.? box|post office box|postbox|postfach|postboks) \d+", _whole),
    Rule(
        r"(?i)\b(?:(?:psc|unit) \d+,? box \d+|us(?:s|ns|nv|cgc) [\w'-]+)[\s,>?]+[adf]po,? a[aep] \d{5}",
        trigger=r"(?i)[adf]po,? a[aep] \d",
    ),
    # Any street at all, in front of a flat's number.
    Rule(
        rf"\b(?:{_HOUSE} (?:[A-Za-z.'/-]+ ){{0,4}}[A-Za-z.'-]+(?: {_HOUSE})?"
        rf"|{_PLACE} {_HOUSE}\.?(?: {_PLACE})?){_BREAK}"
        r"(?:[Aa]pt\.?|Apartment|Suite) \d+\b",
        lambda data, match: () if b"test" in match[0].lower() else _whole(data, match),
        r"(?:[Aa]pt\.?|Apartment|Suite) \d",
    ),
    # Or in front of a town and its postcode.
    Rule(
        rf"\b(?:(?:{_HOUSE}|{_WORD}) (?:(?:{_WORD}|{_JOINER}|{_HOUSE}|[#&]),? ){{0,9}}\n?)?"
        rf"{_PLACE},\s+{_STATE},? \d{{5}}(?:-\d{{4}})?\b",
        trigger=rf",\s+{_STATE},? \d{{5}}\b",
    ),
    Rule(
        rf"\b(?:{_HOUSE} {_PLACE}(?: {_HOUSE})?|{_PLACE} {_HOUSE})"
        rf"(?:\n|, ){_PLACE}\n?, (?:[A-Za-z]{{1,3}}\s+)(?:{_PLACE} )?\d{{5}}\b",
        _if_named,
        r", [A-Za-z]{1,3}\s+(?:[A-Z][a-z]+ )*\d{5}\b",
    ),
    Rule(
        rf"""{_CUE}[\s"':]+((?:\d{{1,6}} ){{0,2}}{_PLACE} {_HOUSE}|(?:\d{{1,6}} ){{1,2}}{_PLACE})""",
        _if_named,
        rf"""{_CUE}[\s"':]+(?:\d+ |[A-Z])""",
    ),
    Rule(rf"\b({_PLACE} {_HOUSE})\.? (?:St\.|[Ss]treet\b)", _if_named, r"\d\.? (?:St\.|[Ss]treet\b)"),
    Rule(rf"\b(?:the )?corner of (?:[\w.'/-]+ ){{1,6}}and {_PLACE}", _whole, "corner of "),
]
