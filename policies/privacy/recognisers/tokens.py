"""Credentials that their own shape gives away: vendors' tokens, JWTs, private keys and password hashes."""

from itertools import pairwise
from typing import Any

from policies.privacy.scanning import Rule, Spans, any_of, before, compiled, value_of

# Each is followed by a long random body.
_PREFIXES = any_of(r"""
    gh[pousr]_ github_pat_ gl(?:pat|dt|rt|ptt|ft|cbt|imt|oas|soat|agent|ffct)- GR1348941 glsa_ glc_ xox[a-z][.-]
    xapp-\d- sk- [sr]k_(?:live|test|prod)_ sk_ whsec_ rzp_(?:live|test)_ sq0(?:atp|csp)- EAAA EAA[B-Z]
    shp(?:at|ca|pa|ss)_ AIza ya29\. GOCSPX- 1//0 ABSK bedrock-api-key- amzn\.mws\. (?:IQoJ|FwoG|FQoG|AQoD) npm_ pypi-Ag
    rubygems_ dckr_(?:pat|oat)_ oy2 CLOJARS_ AKCp cmVmdGtu hf_ api_org_ r8_ gsk_ xai- pplx- nvapi- pcsk_ lsv2_(?:pt|sk)_
    tvly- fw_ csk- SG\. xkeysib- xsmtpsib- mlsn\. re_ do[por]_v1_ dapi dp\.(?:pt|st|ct|sa|scim)\. hv[sbr]\.
    pscale_(?:tkn|pw|oauth)_ sbp_ sb_secret_ nfp_ rnd_ fo1_ fm[12][ar]?_ HRKU- pul- tskey- tfp_ napi_ ATATT ATCTT ATBB
    BBDC- lin_(?:api|oauth)_ ntn_ secret_ figd_ PMAK- NR(?:AK|AA|II|IQ|JS|RA)- sntry[su]_ dt0[cs]\d\d\. sq[apu]_ CCIPAT_
    bkua_ ops_ey AGE-SECRET-KEY-1 LTAI AKID sl\.[uAB] CFPAT- phx_ pat-(?:na|eu)\d- pnu_ rdme_ sgp_ shippo_(?:live|test)_
    EZ[AT]K duffel_(?:live|test)_ FLWSECK(?:_TEST)?- aio_ ico- p8e- sha256~ v1\.0- AVNS_ (?:pk|sk)\.eyJ
    AAAAAAAAAAAAAAAAAAAAA access_token\$(?:production|sandbox)\$ v[24]\.local\. dnkey- waka_ snyk_
""")
_BODY = r"[\w+/.$-]{14,}[\w+/-]=*"
_EXACT = any_of(r"""
    (?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b gh[pousr]_[A-Za-z0-9]{30,} [sr]k_(?:live|test)_[A-Za-z0-9]{10,}
    xox[abeoprs]-[\w-]{10,} sk-(?:proj|ant|svcacct|or)-[\w-]{16,} sk-[A-Za-z0-9]{20,} AIza[\w-]{35,} glpat-[\w-]{20,}
    hf_[A-Za-z]{34}\b eyJ[\w-]{8,}(?:\.[\w-]*){1,3}\.[\w-]+ eyJ[\w-]{8,}\.eyJ[\w-]+
    eyJ(?:rIjoi|hIjoi|hbGci)[\w+/-]{12,}=* (?:SK|key-)[0-9a-f]{32}\b [0-9a-f]{32}-us\d\d?\b
    [0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}\b GOOG1?[A-Z0-9]{20,} (?:bot)?\d{8,10}:AA[\w-]{30,}
    [A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,} pat[A-Za-z0-9]{14}\.[0-9a-f]{64} [MNO][A-Za-z0-9]{23,25}\.[\w-]{6}\.[\w-]{27,}
    [\w-]{11}:APA91b[\w-]{60,} LS0tLS1CRUdJTi[A-Za-z0-9+/]{20,}=*
""")
_BASE64 = "[A-Za-z0-9+/]"
_KEY_LINES = rf"(?:[\s\"',]+{_BASE64}{{16,}}=*)*(?:[ \r]*\n[ \t]*{_BASE64}+=*(?:(?m:$)|(\")))?"
_BEGIN = r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-{0,5}"
_END = r"-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-{0,5}"
_TO_THE_END, _CUT_OFF = compiled(_END), compiled(rf"(?:\s*(?:Proc-Type|DEK-Info): \S+)*\s*{_BASE64}*=*{_KEY_LINES}")
_LONGEST_KEY = 16_000
_DIGIT, _CAPITAL, _SMALL = 1, 2, 3
_CLASSES = bytes(_DIGIT * c.isdigit() + _CAPITAL * c.isupper() + _SMALL * c.islower() for c in map(chr, range(256)))
_JUMBLE = r"(?:[a-z][A-Z]\d|[A-Z]\d[a-z]|\d[A-Z][a-z]|\d[a-z][A-Z]|[a-z]\d[A-Z]|[a-z][A-Z]{1,2}[a-z][A-Z][A-Z\d])"
_AN_ID = compiled(
    r"(?i)(?:id|id-2|sum|hash|digest|etag|sha\d+|h1|cursor|nonce|fingerprint|base64,|(?:page|next|continuation)_?token)"
    r"""[\\"':= ]*$"""
)
_ID_PREFIX = compiled(
    r"(?:req|msg|call|resp|chatcmpl|toolu|evt|txn|cus|sub|pi|ch|in|run|file|sha\d+|pk)[_-]|AAAA[BCE]|/+[a-z]+/"
)


def looks_random(value: bytes, every: int = 6) -> bool:
    """Digits, capitals and small letters take turns more often than in words, paths or names from code."""
    classes = value[:80].translate(_CLASSES)
    turns = sum(
        one != other and one * other > 0 and (one, other) != (_CAPITAL, _SMALL) for one, other in pairwise(classes)
    )
    return turns >= max(3, len(classes) / every)


def _prefixed(data: bytes, match: Any) -> Spans:
    # The longest part decides, so that a pod called sk-worker-7d9f8b6c5-x2x4z stays.
    body = match[1]
    longest = max(body.replace(b"_", b"-").replace(b".", b"-").replace(b"/", b"-").split(b"-"), key=len)
    mixed = body != body.lower() and body != body.upper()
    if looks_random(body) and (mixed or len(longest) >= 20 or not match[0].islower()):
        yield match.span()


def _private_key(data: bytes, match: Any) -> Spans:
    start, at = match.span()
    end = _TO_THE_END.search(data, at, at + _LONGEST_KEY)
    yield start, max(end.end() if end else 0, _before_quote(_CUT_OFF.match(data, at)))


def _before_quote(match: Any) -> int:
    return match.start(1) if match[1] else match.end()


def _bare(data: bytes, match: Any) -> Spans:
    start, end = value_of(match)
    classes = data[start:end][:80].translate(_CLASSES)
    mixed = min(classes.count(_CAPITAL), classes.count(_SMALL)) >= len(classes) / 6
    if mixed and looks_random(data[start:end], every=4) and not _AN_ID.search(before(data, start, 24)):
        yield start, end


def _unnamed(data: bytes, match: Any) -> Spans:
    """A long random run, such as an AWS secret key, counts as a credential unless something says that it is an id."""
    start, end = match.span()
    if end - start >= 32 and before(data, start, 1) not in (b".", b"%") and not _ID_PREFIX.match(data, start, end):
        yield from _bare(data, match)


RULES = [
    Rule(rf"\b{_PREFIXES}({_BODY})", _prefixed, trigger=rf"\b{_PREFIXES}[\w+/.$-]{{4}}"),
    Rule(r"\b[a-z]{2,12}[_-](?:live|test|prod|sk|secret|api|key|pat|token)[_-]([A-Za-z0-9]{24,})\b", _prefixed),
    Rule(rf"\b{_EXACT}"),
    Rule(r"(?:^|[^\w.])([sb]\.[A-Za-z0-9]{24})\b", _bare),  # Vault's older tokens
    Rule(_BEGIN, _private_key),
    # A key that has lost its first line, or whose lines were logged one by one.
    Rule(rf"(?:{_BASE64}{{16,}}=*\s+)+(?:{_BASE64}+=*\s*)?{_END}", trigger=_END),
    Rule(rf"{_BASE64}{{60,}}=*", _bare, trigger="PRIVATE KEY|Private-Lines:"),
    Rule(
        rf"\b(?:MII...IBA(?:AK|DAN)|MHcCAQEE|MIGHAgEAMB|MC4CAQAwBQ|b3BlbnNzaC1rZXk){_BASE64}{{8,}}=*{_KEY_LINES}",
        lambda data, match: [(match.start(), _before_quote(match))],
        trigger="MII...IBA|MHcCAQEE|MIGHAgEAMB|MC4CAQAwBQ|b3BlbnNzaC1rZXk",
    ),
    # Azure: an application's secret, and the keys that carry a fixed mark.
    Rule(r"[\w~.-]{3}\dQ~[\w~.-]{30,}", trigger=r"\dQ~"),
    Rule(
        r"[\w+/-]{32,}(?:JQQJ9|\+ASt|\+ABa|\+ACR|ACDb|AzCa|AzFu|AzSe|\+ASb|\+AEh|AIoT)[\w+/-]{5,}=*",
        trigger=r"JQQJ9|\+A(?:St|Ba|CR|Sb|Eh)|ACDb|Az(?:Ca|Fu|Se)|AIoT",
    ),
    Rule(rf"[\w+/-]*{_JUMBLE}[\w+/-]*=*", _unnamed, trigger=_JUMBLE),
    Rule(r"\$(?:2[abxy]|argon2(?:id|i|d)|apr1|[156y]|scrypt)\$[\w$./+=,]{20,}|\bpbkdf2_sha\d+\$[\w$./+=]{20,}"),
    Rule(
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|\.office\.com/webhook(?:b2)?|hooks\.zapier\.com/hooks/catch|hc-ping\.com)/([\w@/-]{20,})"
    ),
]
