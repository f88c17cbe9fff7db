from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from knox.models import AuthToken

from policies.base.text import storable


def account_for(username: str) -> User:
    """The account of that name. A new one has no password yet, and so cannot sign in."""
    User._meta.get_field("username").clean(username, None)
    return User.objects.get_or_create(username=username, defaults={"password": make_password(None)})[0]


def new_api_token(user: User) -> str:
    return AuthToken.objects.create(user)[1]


def revoke_api_token(user: User, token_key: str) -> None:
    AuthToken.objects.filter(user=user, token_key=storable(token_key)).delete()
