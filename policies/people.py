from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from knox.models import AuthToken


def account_for(username: str) -> User:
    """The account of that name. A new one has no password yet, and so cannot sign in."""
    User._meta.get_field("username").clean(username, None)
    return User.objects.get_or_create(username=username, defaults={"password": make_password(None)})[0]


def new_api_token(user: User) -> str:
    return AuthToken.objects.create(user)[1]
