"""Signing a browser in to the board and the admin, with a link that works once."""

from django.contrib.auth import login
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from rooms import names
from rooms.database import write
from rooms.home.config import config


class Codes(PasswordResetTokenGenerator):
    key_salt = "meatproxy_site.sign_in"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        # Signing in moves last_login, which spends the code. Django's own value ignores a move within one second.
        return f"{user.pk} {user.last_login} {timestamp}"


def owner() -> User:
    """The account of the person whose home this is. It has no password."""
    return User.objects.get_or_create(
        username=names.HUMAN, defaults={"is_staff": True, "is_superuser": True, "password": "!"}
    )[0]


def new_link() -> str:
    return config().url + reverse("sign-in", args=[Codes().make_token(owner())])


def follow_link(request: HttpRequest, code: str) -> HttpResponse:
    with write():
        user = owner()
        if Codes().check_token(user, code):
            login(request, user)
    return redirect("/") if request.user.is_authenticated else signed_out(request, link_failed=True)


def signed_out(request: HttpRequest, link_failed: bool = False) -> HttpResponse:
    return render(request, "signed_out.html", {"link_failed": link_failed}, status=403)
