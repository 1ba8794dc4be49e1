"""Signing a browser in to the board and the admin, with a link that works once.

On a shared server, each person can also have an account with a password.
"""

from django.contrib.auth import get_user, login, logout
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from rooms import names
from rooms.database import write
from rooms.home.config import config

SIGNED_OUT = "You are signed out. Run `meat-proxy open` to sign in."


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
    return (config().public_url or config().url) + reverse("sign-in", args=[Codes().make_token(owner())])


def follow_link(request: HttpRequest, code: str) -> HttpResponse:
    with write():
        user = owner()
        if Codes().check_token(user, code):
            login(request, user)
    return redirect("/") if request.user.is_authenticated else signed_out(request, link_failed=True)


@sensitive_post_parameters()
def with_password(request: HttpRequest) -> HttpResponse:
    form = AuthenticationForm(request, request.POST)
    if not (config().public_url and form.is_valid()):
        return signed_out(request, password_failed=request.method == "POST")
    login(request, form.get_user())
    return redirect("/")


def still_holds(session_key: str) -> bool:
    """For a socket, which outlasts a sign-out, a deactivated account or a new password."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    return get_user(request).is_authenticated


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("signed-out")


def signed_out(request: HttpRequest, **failed: bool) -> HttpResponse:
    return render(request, "signed_out.html", {"is_shared": bool(config().public_url), **failed}, status=403)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's CSRF check failed. For a person, that means cookies which expired or changed under an open page."""
    is_signed_in = request.user.is_authenticated
    if request.htmx:  # type: ignore[attr-defined]
        advice = "This page is out of date. Reload it: what you typed is kept." if is_signed_in else SIGNED_OUT
        return HttpResponse(advice, "text/plain; charset=utf-8", 403)
    return render(request, "stale_form.html", status=403) if is_signed_in else signed_out(request, form_lost=True)
