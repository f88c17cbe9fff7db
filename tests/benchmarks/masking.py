"""Masking in one process: ours beside stock Presidio's recognisers, neither with a model or a network."""

import gc
import os
import random
import time
from importlib import import_module
from unittest.mock import patch

import django

REPETITIVE = [
    "a",
    "1 ",
    "4111 ",
    "a@",
    "token=",
    "password ",
    "Main Street ",
    "user=ann ",
    "-----BEGIN PRIVATE KEY-----",
]


def log_lines(count):
    draw = random.Random(1)
    lines = [
        "{time} INFO c.s.OrderService trace_id={trace:032x} order {n} stored in {ms} ms, cache hit, pool 12/50",
        '10.0.{ms}.17 - - [02/Jan/2027:{time} +0000] "GET /api/v1/cart/{n} HTTP/1.1" 200 5121 "-" "curl/8.5.0"',
        '{{"ts":1798902{n},"level":"warn","pod":"cart-5f7c9d8b6-x2x4z","msg":"retrying \\"reserve\\" after {ms} ms"}}',
        "2027-01-02T{time}Z ERROR payments no database connection after {ms} ms: dial tcp 10.0.3.4:5432: i/o timeout",
    ]
    for at in range(count):
        values = {"trace": draw.getrandbits(128), "n": draw.randrange(10**5, 10**6), "ms": draw.randrange(250)}
        yield draw.choice(lines).format(time=f"15:{at // 60 % 60:02}:{at % 60:02}", **values)
        if at % 100 == 0:
            yield f"15:00:00 INFO sign-in user=u{at}x from 10.0.0.9 mail=u{at}@example.com"


def dense_lines(count):
    lines = [
        "The customer wrote from person{n}@example.com to say that the parcel has still not arrived.",
        "Please call her back on +1 415 555 {n} before the warehouse closes this evening.",
        "It was meant to go to {n} Poplar Avenue, Memphis, TN 38111 by the end of last week.",
        "She paid with the card 4111 1111 1111 1111 and has been charged for it twice.",
        "The order was last changed by user=clerk{n} shortly after the nightly import.",
    ]
    return (lines[at % 5].format(n=1000 + at % 9000) for at in range(count))


def seconds(mask, text, times=3):
    def once():
        started = time.process_time()
        mask(text)
        return time.process_time() - started

    return min(once() for _ in range(times))


def stock_presidio():
    analyzer, anonymizer = import_module("presidio_analyzer"), import_module("presidio_anonymizer").AnonymizerEngine()
    no_model = analyzer.nlp_engine.NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}])
    stock = analyzer.predefined_recognizers
    recognisers = [stock.EmailRecognizer(), stock.PhoneRecognizer(), stock.CreditCardRecognizer()]
    engine = analyzer.AnalyzerEngine(analyzer.RecognizerRegistry(recognisers), no_model)
    return lambda text: anonymizer.anonymize(text, engine.analyze(text, "en"))


def measure():
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    masker = import_module("policies.privacy.masker").Masker
    members = [f"member{n}" for n in range(10)]

    def ours(text):
        return masker(usernames=members).inbound(text)

    # The stock e-mail recogniser would fetch the public suffix list. It gets the copy that comes with it.
    offline = import_module("tldextract").TLDExtract(suffix_list_urls=(), cache_dir=None)
    with patch("tldextract.extract", offline), patch("socket.socket.connect", side_effect=AssertionError("network")):
        stock = stock_presidio()
        gc.freeze()  # or one collection of all that has been imported lands in some timing
        for name, lines in (("logs", log_lines(20_000)), ("dense text", dense_lines(10_000))):
            text = "\n".join(lines)
            rates = len(text) / 1e6 / seconds(ours, text), 0.02 / seconds(stock, text[:20_000])
            yield f"{name}: {rates[0]:.1f} MB/s; stock Presidio, on 20 kB of it and three kinds: {rates[1]:.2f} MB/s"
        one = masker(usernames=members)
        short = seconds(lambda text: [one.inbound(text) for _ in range(1000)], "The pool is empty [E2].")
        made = seconds(lambda _: [masker(usernames=members) for _ in range(1000)], "")
        yield f"a short clean text: {short * 1000:.0f} µs; a new masker: {made * 1000:.0f} µs"
        for unit in REPETITIVE:
            small, large = (seconds(ours, unit * (size // len(unit)), 1) for size in (200_000, 800_000))
            yield f"{unit!r} repeated: {large * 1000:.0f} ms for 800 kB, {large / small:.1f} times that for 200 kB"
