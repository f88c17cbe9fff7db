"""Kinds of value, each in the forms in which it turns up. The cases are model-labelled."""

import json
import random
import string
from urllib.parse import quote

from policies.privacy.masker import Masker

_random = random.Random(1)
MIXED, UPPER, HEX = string.ascii_letters + string.digits, string.ascii_uppercase + "234567", "0123456789abcdef"


def made(length, alphabet=MIXED):
    return "".join(_random.choices(alphabet, k=length))


def pem(kind, lines, end=True):
    body = "\n".join(made(64, MIXED + "+/") for _ in range(lines))
    return f"-----BEGIN {kind} KEY-----\n{body}" + (f"\n{made(10)}==\n-----END {kind} KEY-----" if end else "")


def forms(text):
    return [text, json.dumps(text), json.dumps(json.dumps({"log": text})), "/in?q=" + quote(text, safe="")]


def survivors(cases, wrap=forms):
    """The texts in which a part of the value is still to be seen."""
    left = []
    for template, value in cases:
        for text in wrap(template.replace("§", value)):
            masked = Masker().inbound(text)
            if any(part in masked for part in (value[:6], value[-6:]) if part not in template and "-----" not in part):
                left.append(masked)
    return left


def test_credentials_are_known_by_their_shape():
    bodies = {"AK" + "IA": made(16, UPPER), "AI" + "za": made(35), "ya29.": made(80), "GOC" + "SPX-": made(28)}
    bodies |= {prefix: made(36) for prefix in ["ghp_", "glpat-", "npm_", "hvs.", "sk-ant-api03-", "sk_live_", "glsa_"]}
    bodies |= {"xoxb-": f"1234567890-{made(24)}", "dop_v1_": made(64, HEX), "dapi": made(32, HEX), "SK": made(32, HEX)}
    values = [prefix + body for prefix, body in bodies.items()] + [
        f"eyJ{made(20)}.eyJ{made(40)}.{made(43)}",
        f"{made(20)}/{made(19)}",
        made(86, MIXED + "+/") + "==",
        f"{made(3)}8Q~{made(34)}",
        f"123456789:AA{made(33)}",
        "$2b$12$" + made(53),
    ]
    assert not survivors([(template, value) for value in values for template in ("saw § today", "first\n§")])


def test_a_private_key_goes_whole_even_when_it_is_cut_off():
    whole, cut = pem("RSA PRIVATE", 5), pem("OPENSSH PRIVATE", 3, end=False)
    headless = whole.split("\n", 2)[2]
    logged = "\n".join(f"12:00:01 INFO {line}" for line in cut.splitlines())
    for key in (whole, cut, cut[:-55], headless, logged, whole.replace("\n", " ")):
        for text in forms(f"loading\n{key}"):
            masked = Masker().inbound(text)
            assert "loading" in masked and "<SECRET>" in masked
            assert not [line for line in key.split() if len(line) > 8 and "--" not in line and line[:8] in masked]


def test_passwords_are_known_by_their_place():
    anywhere = [
        *["password=§", "DB_PASSWORD=§ next", "export PGPASSWORD='§'", '{"password": "§"}', "  password: §"],
        *["spring.datasource.password = §", "Server=db;Uid=sa;Pwd=§;Encrypt=true", "<password>§</password>"],
        *['password: str = "§"', "'passwd' => '§',", 'conn.setPassword("§")', "define('DB_PASSWORD', '§');"],
        *["- name: DB_PASSWORD\n  value: §", '{"name": "SMTP_PASS", "value": "§"}', 'os.environ["DB_PASS"] = "§"'],
        *['<add key="AdminPassword" value="§"/>', "postgres://app:§@db:5432/shop", "redis://:§@cache"],
        *["app:§@tcp(db:3306)/shop", "mysql -u root -p§ shop", "psql --password § -h db", "curl -u app:§ http://a"],
        *["sshpass -p § ssh a", "redis-cli -h a -a §", "docker login -u a -p §", "CREATE USER a IDENTIFIED BY '§';"],
        *["ALTER ROLE a WITH PASSWORD '§'", "client_secret=§&grant_type=code", "Authorization: Bearer §"],
    ]
    prose = ["The password is §.", "I changed the password to § today", "the password for the db is §", "requirepass §"]
    values = ["hunter" + "22x", "Tr0ub" + "4dor!x", "s3c" + "r@t_Zq", made(20)]
    assert not survivors([(template, value) for template in anywhere + prose for value in values])
    assert not survivors([(template, "tulip" + "garden") for template in anywhere if "define" not in template])
    assert not survivors(
        [('password="§"', "correct horse staple"), ("password=§ x", "ab%20cd&efgh" + "ij")], lambda t: [t]
    )


def test_keys_and_tokens_are_known_by_their_name():
    templates = [
        *["api_key=§", "X-Api-Key: §", "GET /hook?token=§ HTTP/1.1", '"accessToken":"§"', "aws_secret_access_key = §"],
        *["AccountKey=§;EndpointSuffix=core.windows.net", "https://a.blob/x?sv=2024&sig=§", "X-Amz-Signature=§"],
        *[
            "Authorization: Basic §",
            "Authorization: Token token=§",
            "Cookie: theme=dark; sid=§",
            "Set-Cookie: s=§; Secure",
        ],
        *["DD_APP_KEY: §", "const stripeKey = `§`", "SECRET_KEY_BASE=§", "ENV API_TOKEN §", "my API key is §"],
        *["https://§@sentry.example/1", "https://hooks.slack.com/services/T01/B02/§", "//registry/:_authToken=§"],
    ]
    assert not survivors([(template, value) for template in templates for value in (made(32), made(32, HEX))])


def test_cards_are_found_however_they_are_written():
    visa = "4111" + "1111" * 3
    groups = [visa[at : at + 4] for at in range(0, 16, 4)]
    for number in [visa, "3782" + " 822463 10005", *(mark.join(groups) for mark in " -\u00a0\u202f.")]:
        for lead in ("", "id=", "in 2024 ", "order 77 ", "é "):
            assert Masker().inbound(f"{lead}{number} 12/27") == f"{lead}<CREDIT_CARD> 12/27"


def test_personal_data_is_found_and_what_is_around_it_stays():
    cases = {
        "EMAIL": [
            "to «bob@corp.internal».",
            "?to=«bob%40example.com»&x=1",
            "<«sean.o'neil@example.ie»>",
            "«zoë@example.de»",
        ],
        "PHONE": [
            "on «+44 20 7946 0958».",
            "«(415) 555-0132» rang",
            '"phone":"«4155550132»"',
            "call me at «612 345 678»",
        ],
        "ADDRESS": [
            "ship to «221B Baker Street, London NW1 6XE» by noon",
            "at «12 elm street, springfield, il 62704» today",
            "«Hauptstraße 5, 10115 Berlin»\nERROR failed",
            "«12 rue de Rivoli, 75001 Paris»\n12:00:01 INFO next",
            '{"to": "«PO Box 12, Reno, NV 89501»"}',
        ],
        "USERNAME": [
            *["user=«jdoe» ok", '{"username": "«jdoe»"}', "Failed password for invalid user «jdoe» from 10.0.0.1"],
            *["Accepted publickey for «jdoe» from 10.0.0.1", "/home/«jdoe»/.ssh", r"C:\Users\«nancy»\a.txt"],
            *['10.0.0.1 - «jdoe» [10/Oct/2026:13:55:36 +0000] "GET /"', "sudo: «jdoe» : TTY=pts/0", "ssh «jdoe»@db1"],
            *["Access denied for user '«jdoe»'@'db'", "User «jdoe» logged in", r"user=CORP\«jdoe» ok", "user: «jdoe»"],
        ],
    }
    for kind, texts in cases.items():
        for text in texts:
            lead, value, rest = text.replace("»", "«").split("«")
            assert Masker().inbound(lead + value + rest) == f"{lead}<{kind}_1>{rest}"


USEFUL = """\
trace_id=4bf92f3577b34da6a3ce929d0e0e4736 span_id=4111111111111111 req-38101a0b-2096-447d-96ea-a692162415ae
pod sk-worker-7d9f8b6c5-x2x4z checkout-5f7c9d8b6-4155x on ip-10-0-12-34.ec2.internal 192.168.100.1001 fe80::1%eth0
image app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08 lodash@4.17.21 a@1.2.3-beta.rc
commit 2fd4e1c67a2d28fced849ee1bb76e7391b93eb12 version 10.0.19041.1234 v2.15.0+20240101120000 10.250.19.102:54106
at 1700000000 1700000000123 1700000000123456 1700000000123456789 20270102150405 2027-01-02T15:04:05+08:00
order 9876543210123456 id=1234567890123456789 blk_-4980916519894289629 blk_4980916519894289629 0.4111111111111111
081109 203615 148 INFO block of size 67108864; 01-02 16:13:38.811  1702  2395 D took 1 234 567 ms, ports 8000-9000
git@github.com:shop/app.git user@1000.service logo@2x.png chacha20-poly1305@openssh.com user=root uid=0 user=12345
Failed password for root from 10.0.0.1 port 38926 ssh2; check pass; user unknown; password: authentication failed
token expired, token: invalid signature, max_tokens=4096 tokens: 12000 next_page_token=CiAKGjBpNDd2Nmp2Zml2cXRwYjBp
token=Token{a64f992 Record{de9231d}} token=android.os.BinderProxy@2bd79ce key=0|com.example.chat|121|null|10111
password=${DB_PASSWORD} password: null password=**** password = os.environ["X"] PWD=/srv/app secretName: db-login
secret: db-login-v2 publicKeyToken=31bf3856ad364e35 cache_key=9f86d081884c7d659a2feaa0c55ad015 passed=12 pass=3
sessionid 0x14ed93111f20005 Session: 30546173_4261722401 Adding job token for job_1445144423722_0020 to the manager
Basic authentication failed; Bearer token missing; the user is blocked; user session expired; User: Please wait
call took 1234567 ns; message 2027-01-02 15:04; call to 10.1.22.333 failed; dial tcp 10.0.0.1:5432; message 12 345
address: 10.0.0.1, 2 Hard Drive errors, Test Suite 12 passed, 3 times down the road, Via HTTP 2, bytes 00 01 02 03 04 05
x-amz-cf-id: Kx3Tq9ZbLm2VwRa7YcNd5HsPf8JgUe4Bo1Xi== SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8
req_011CSHoEeqs5C35K2UUqR7FyAb3dE9 /var/lib/kubelet/pods/38101a0b-2096-447d-96ea-a692162415ae/Ec2Volume
fan speeds ( 3552 3534 3375 4354 3515 3479 ) -[Auth withUser:password:token:completion:] key=kCFStreamErrorDomainKey
/usr/lib/python3/dist/packages/Something1/x AbstractSingletonProxyFactoryBeanImpl2Test i.s.InsidePaymentServiceImpl
"""


def test_ids_names_versions_and_times_come_through_unchanged():
    assert not [
        (text, out) for line in USEFUL.splitlines() for text in forms(line) if (out := Masker().inbound(text)) != text
    ]
