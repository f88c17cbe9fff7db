"""Credentials that their place gives away: after a name, in a header, a URL, a command or a sentence."""

from typing import Any

from policies.privacy.recognisers.tokens import looks_random
from policies.privacy.recognisers.vocabulary import ORDINARY
from policies.privacy.scanning import Rule, Spans, any_of, before, compiled, value_of, words

_PASSWORD = r"pass(?:word|wd|wort|phrase|code)?|pwd?|psw|psk"
_NAME = (
    rf"(?i:{_PASSWORD}|secrets?|tokens?|key|auth|authorization|credentials?|creds|signature|[?&]sig|[_.]pat|[?&]code"
    r"|salt|pepper|jwt|bearer|[_-]sas|[_.-]api|hmac|key.?data|jsessionid|phpsessid"
    r"|(?:password|secret|token|api_?key|_key)(?:[_.-]?\d|[_.-][a-z0-9_]+|(?-i:[A-Z][A-Za-z0-9]+)))"
)
_SIGN = any_of(r"""
    :?\x20?&?(?i:str|string)\??\x20=\x20 ["'\]]*[\t\x20]*(?:=>|:=|==?|:)[\t\x20]*(?:(?:[|>]-?)?\n\x20+)?
    ["']?,?\s+["']?(?i:value)["']?\x20?[:=]\x20? </(?:name|key)>\s*<(?:value|string)> > ["'],\x20?["'] \(["']
""")
_VALUE = compiled(r"""[bru@]?"((?:[^"\\\n]|\\.)*)|[bru]?'([^'\n]*)|`([^`\n]*)|((?:[^\s"'`\\]|\\[^\snr"'\\])+)""")
_NEXT_SETTING = compiled(r"[&;,|][\w. -]+[=:]|</|[,;.)\]}&]+$")
_IS_PASSWORD = compiled(
    rf"(?:password|passwd|passwort|passphrase|passcode|pwd|(?:^|[^a-z]|db)(?:{_PASSWORD}))[_.]?\d?$"
)
_IS_CREDENTIAL = compiled(
    r"(?:secret|token|credentials?|creds|(?:api|access|secret|private|account|auth|app|client|license|master|signing"
    r"|encryption|subscription|shared|admin|service|integration|session)[_. -]?key(?:_base)?)$"
)
_IS_NOT = compiled(
    r"(?:public|pub|cache|idempotency|partition|sort|row|object|foreign|host|dedup|group|issue|lock|message|shard|s3"
    r"|page|next|continuation|continue|sync|resume|cancellation|fencing|trace|span)[_.-]?(?:key|token|keytoken)$"
    r"|(?:id|name|ref|file|path|dir|url|uri|type|arn|endpoint|version|count|at|time|ttl|length|fingerprint)$"
    r"|(?:by|com|sur|over|tres)pass$|(?:/etc/passwd|oldpwd|nopasswd)$"
)
_IS_REFERENCE = compiled(
    r"^(?:[<*#]|\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|\{\w*(?:\}|$)|\{\{|%[s(]|\[[A-Za-z ]*\]?$|\([a-z ]*\)?$|[{\[(]$"
    r"|0x[0-9a-f]{1,16}$"
    r"|(?i:x+|\.+|-+)$|[a-z]+://|arn:|[~.]?/[a-z]+[/\w.-]*$"
    r"|[A-Z][A-Za-z]+\{[0-9a-f]+\b|[a-z]+(?:\.[\w$]+)+@[0-9a-f]+$)"  # how Java prints an object
)
_IS_CODE = compiled(r"^[A-Za-z_][\w.:]*[(\[{][A-Za-z_.:*(\[)\]]*$|^[a-z_]+(?:\.[A-Za-z_$]+)+[):]*$")
_ONE_CASE = compiled(r"[^a-z]*$|[^A-Z]*$")
_NOTHING = words(
    "null none nil true false yes no undefined empty redacted masked hidden filtered string str required await"
)
_NAME_CHARACTERS = bytes(c if chr(c).isalnum() or c in b"_.-/" else 32 for c in range(256))
_LONGEST_JUDGED = 300


def _value_at(data: bytes, at: int, limit: int) -> tuple[int, int, bool]:
    if not (match := _VALUE.match(data, at, limit)):
        return at, at, False
    start, end = value_of(match)
    quoted = start > at
    if not quoted and (cut := _NEXT_SETTING.search(data[start:end])):
        end = start + cut.start()
    return start, end, quoted


def _has_digit_and_letter(value: bytes) -> bool:
    return value.lower() != value.upper() and len(value.translate(None, b"0123456789")) < len(value)


def _is_secret(name: bytes, value: bytes, quoted: bool, in_prose: bool) -> bool:
    lower = name.lower()
    if len(value) < 3 or value.lower() in _NOTHING or _IS_NOT.search(lower) or _IS_REFERENCE.match(value):
        return False
    if not quoted and (lower.endswith(value) or (_IS_CODE.match(value) and not looks_random(value, every=4))):
        return False
    plain = value.replace(b"_", b"").replace(b"-", b"").replace(b" ", b"").isalpha() and not looks_random(value)
    if _IS_PASSWORD.search(lower):
        if lower == b"pass" and (value.isdigit() or (plain and not quoted)):
            return False
        return quoted or not plain or not (in_prose or value.lower() in ORDINARY)
    if _IS_CREDENTIAL.search(lower):
        if plain or (lower == b"secret" and value.islower() and b"-" in value and not looks_random(value)):
            # A word is a credential only under a telling name: `secret: db-login` and `token: expired` hold none.
            telling = lower not in (b"secret", b"token") or (quoted and value.isalpha() and len(value) >= 10)
            return telling and not in_prose and value.lower() not in ORDINARY
        return len(value) >= (16 if value.isdigit() else 6) and (b" " not in value or looks_random(value))
    if lower in (b"key", b"code") and ((value.islower() and not (quoted and value.isalnum())) or b"." in value):
        return False
    shortest = 10 if quoted and lower != b"key" else 16
    is_one_piece = len(value.translate(None, b" |:")) == len(value)
    return len(value) >= shortest and is_one_piece and looks_random(value, 6 if _has_digit_and_letter(value) else 3)


def _setting(data: bytes, match: Any) -> Spans:
    name_end, at = match.end(1), match.end()
    name = before(data, name_end, 48).translate(_NAME_CHARACTERS).rpartition(b" ")[2].lstrip(b"-")
    sign = data[name_end:at]
    if sign.endswith((b'"', b"'")):
        at -= 1
    start, end, quoted = _value_at(data, at, at + _LONGEST_JUDGED)
    value, follows = data[start:end], data[end : end + 24].split(b" ", 2)
    # In “password: authentication failed”, the colon is a sentence's.
    sentence = (
        not quoted and sign == b": " and len(follows) > 1 and not follows[0] and follows[1].rstrip(b".,").isalpha()
    )
    is_label = not quoted and b"=" not in sign and value.endswith(b":")
    loose = (b"," in sign and b"alue" not in sign) or (sign == b">" and data[end : end + 2] != b"</")
    if is_label or (loose and not _has_digit_and_letter(value)):
        return
    if _is_secret(name, value, quoted, sentence):
        yield start, _value_at(data, at, len(data))[1] if end >= at + _LONGEST_JUDGED - 1 else end


def _spoken(data: bytes, match: Any) -> Spans:
    """With only a space or a few words between name and value, the value has to look the part."""
    start, end, quoted = _value_at(data, match.start(2), match.end())
    name, value = match[1].lower(), data[start:end]
    stated = data[match.end(1) : match.start(2)].strip() != b""
    if _IS_REFERENCE.match(value) or _IS_CODE.match(value) or b"=" in value.rstrip(b"="):
        return
    if name.startswith((b"pass", b"requirepass", b"masterauth", b"identified")):
        if len(value) >= 4 and (quoted or _has_digit_and_letter(value) or (stated and value.isdigit())):
            yield start, end
    elif len(value) >= 16 and looks_random(value) and (value.isalnum() or stated or not _ONE_CASE.match(value)):
        yield start, end


def _given(data: bytes, match: Any) -> Spans:
    start, end = value_of(match)
    if not _IS_REFERENCE.match(data[start:end]) and data[start:end].lower() not in ORDINARY:
        yield start, end


def _random(data: bytes, match: Any) -> Spans:
    value = match[1]
    if looks_random(value) or (match[0][:6].lower() == b"bearer" and _has_digit_and_letter(value)):
        yield match.span(1)


_SPOKEN = (
    r"(?i:(password|passwd|passphrase|passcode|requirepass|masterauth|identified by|secret|token|key|credentials?))"
)
_LINK = r"(?i:(?: (?:for|of|on) (?:\S+ ){0,2}\S+?)? (?:is|was|(?:\w+ ){0,3}to)(?: now)?:?)?"
_ARGUMENT = r"""["']?([^\s"']{3,})"""
_SCHEME = r"(?i:bearer|basic|token|negotiate|ntlm|api-?key|ssws|splunk|bot|oauth|key|geniekey|sharedkey\w*)"

RULES = [
    Rule(rf"({_NAME}){_SIGN}", _setting),
    Rule(
        rf"""{_SPOKEN}{_LINK}[ \t]+(["'`][^\s"'`]+|[^\s\d]*\d\S*|[a-z]*[A-Z]\S{{15,}})""",
        _spoken,
        trigger=rf"{_SPOKEN}[ \t]",
    ),
    Rule(
        r"(?:^|\s)--?(?i:[a-z-]*(?:password|passwd|passphrase|secret|token|api-?key|storepass|keypass)|pass)"
        r" +[\"']?([^\s\"'-][^\s\"']+)",
        _given,
    ),
    Rule(rf"""(?i:authorization)["'\]]*(?: ?[:=,]|=>) *\[?["']?{_SCHEME} +(?:token=)?([^\s"',\\]{{4,}})""", _given),
    Rule(r"\b(?i:bearer|basic) +([\w.~+/-]{11,}[\w~+/-]=*)", _random),
    Rule(r"""\b(?i:cookie)["']?: *\[?["']?([\w.%-]+=[^\s;"']*(?:; ?[\w.%-]+(?:=[^\s;"']*)?)*)"""),
    Rule(r"""(?i:authorization)["']?: *["']?Digest .*?response="?(\w+)""", trigger="Digest "),
    Rule(r"""://[^\s:/@"]*:([^\s/"]+|[^\s@"\d][^\s@"]*)@[\w\[]""", _given),
    Rule(r"[?&](?i:key|appid|app_key)=([\w-]{20,})", _random),
    Rule(r"""(?:auth ?= ?|BasicAuth|Credentials?)\(["'][^"'\n]*["'], ?["']([^"'\n]+)""", _given),
    Rule(r"""ConvertTo-SecureString (?:-String )?["']([^"'\n]+)|\w:([^\s"':]+)["']? ?\| ?chpasswd""", _given),
    Rule(r"://([A-Za-z0-9_-]{20,})@", _random),
    Rule(r"\w:([^\s:]+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/([^\s@]+)@", _given, trigger=r"@(?:tcp|unix)\(|jdbc:oracle"),
    *(
        Rule(rf"\b{program}(?: +[^\s|;]+){{0,12}}? +{flag}{_ARGUMENT}", _given, trigger=rf"\b{program} ")
        for program, flag in [
            (r"(?:mysql\w*|mariadb)", "-p"),
            (r"(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore)?)", "-p *"),
            ("redis-cli", "-a +"),
            ("(?:sqlcmd|ipmitool|mosquitto_[ps]ub)", "-P *"),
            (r"ldap(?:search|add|modify)", "-w +"),
            ("curl", r"""(?:-u|--user)[ =]*["']?[^\s:]*:"""),
        ]
    ),
]
