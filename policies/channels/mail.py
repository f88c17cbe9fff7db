"""Plain-text mail, through Django's backend. It blocks, so call it on a thread."""

import smtplib

from django.conf import settings
from django.core.mail import EmailMessage

from policies.channels.message import FOLLOW_UPS, Message, Undelivered

NOT_SET_UP = "E-mail is not set up: the operator sets EMAIL_URL."


def send(addresses: list[str], message: Message) -> None:
    if not settings.MAIL_IS_SET_UP:
        raise Undelivered(NOT_SET_UP, final=True)
    if not addresses:
        raise Undelivered("Nobody on it has an e-mail address.", final=True)
    headers = {
        "Message-ID": f"<{message.key}@firstwatch>",
        "References": f"<{message.thread}@firstwatch>",
        "Auto-Submitted": "auto-generated",
    }
    if message.kind in FOLLOW_UPS:
        headers["Importance"] = "low"
    # A mail reader would decode "=?…?=" into whatever it hides, a line break included.
    subject = " ".join(message.title.split()).replace("=?", "= ?")
    try:
        EmailMessage(subject, f"{message.link}\n\n{message.text}\n", to=addresses, headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        final = all(code >= 500 for code, _ in error.recipients.values())
        raise Undelivered("The mail server refused every address.", final=final) from None
    except smtplib.SMTPResponseException as error:
        raise Undelivered(f"The mail server answered {error.smtp_code}.", final=error.smtp_code >= 500) from None
    except OSError as error:
        raise Undelivered(f"The mail server cannot be reached ({error.strerror or type(error).__name__}).") from None
