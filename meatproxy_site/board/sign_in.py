"""Signing a browser in to the board and the admin, with a link that works once.

On a shared server, each person can also have an account with a password.
"""

import shutil
from pathlib import Path

from django.conf import settings
from django.contrib.auth import get_user, login, logout, update_session_auth_hash
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from rooms.core.database import write
from rooms.home import command_lines, interpreter
from rooms.home.config import Config, config
from rooms.members import names

SIGNED_OUT = "You are signed out. Reload the page to sign in: what you typed is kept."
OWNERS_RIGHTS = {"is_active": True, "is_staff": True, "is_superuser": True}


class Codes(PasswordResetTokenGenerator):
    key_salt = "meatproxy_site.board.sign_in"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        # Signing in moves last_login, which spends the code. Django's own value ignores a move within one second.
        return f"{user.pk} {user.last_login} {timestamp}"


def owner() -> User:
    """The account of the person whose home this is. It needs no password, and whoever has the home gets it back."""
    return User.objects.update_or_create(
        username=names.HUMAN, defaults=OWNERS_RIGHTS, create_defaults={**OWNERS_RIGHTS, "password": "!"}
    )[0]


def new_link() -> str:
    return (config().public_url or config().url) + reverse("sign-in", args=[Codes().make_token(owner())])


def follow_link(request: HttpRequest, code: str) -> HttpResponse:
    with write():
        user = owner()
        if Codes().check_token(user, code):
            login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect("/") if request.user.is_authenticated else signed_out(request, link_failed=True)


@sensitive_post_parameters()
def with_password(request: HttpRequest) -> HttpResponse:
    form = AuthenticationForm(request, request.POST)
    if not (config().public_url and form.is_valid()):
        return signed_out(request, password_failed=request.method == "POST")
    login(request, form.get_user())
    return redirect("/")


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    response = signed_out(request, locked_for=settings.AXES_COOLOFF_TIME.seconds // 60)
    response.status_code = 429
    return response


def no_address(request: HttpRequest) -> None:
    """The throttle keeps nobody's address."""


@sensitive_post_parameters()
def change_password(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, User):
        return signed_out(request)
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
    return render(request, "password.html", {"form": form, "is_changed": form.is_valid()})


def not_for_you(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    """Where the admin sends whoever it does not let in."""
    return render(request, "not_allowed.html", status=403) if request.user.is_authenticated else signed_out(request)


def still_holds(session_key: str) -> bool:
    """For a socket, which outlasts a sign-out, a deactivated account or a new password."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    return get_user(request).is_authenticated


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("signed-out")


def signed_out(request: HttpRequest, **why: object) -> HttpResponse:
    facts = {"is_shared": bool(config().public_url), "open_command": _open_command(), **why}
    return render(request, "signed_out.html", facts, status=403)


def _open_command() -> str:
    """What reaches this very server, which may be the demo's. A shared server shows strangers none of its paths."""
    if config().public_url:
        return "meat-proxy open"
    usual = Config(Path.home() / ".meat-proxy")
    own = {key: getattr(config(), key) for key in ("home", "port") if getattr(config(), key) != getattr(usual, key)}
    variables = {f"MEATPROXY_{key.upper()}": str(value) for key, value in own.items()}
    is_installed = not own or shutil.which("meat-proxy")
    return command_lines.for_typing(
        ["meat-proxy", "open"] if is_installed else interpreter.meat_proxy("open"), variables
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's CSRF check failed. For a person, that means cookies which expired or changed under an open page."""
    is_signed_in = request.user.is_authenticated
    if request.htmx:  # type: ignore[attr-defined]
        advice = "This page is out of date. Reload it: what you typed is kept." if is_signed_in else SIGNED_OUT
        return HttpResponse(advice, "text/plain; charset=utf-8", 403)
    return render(request, "stale_form.html", status=403) if is_signed_in else signed_out(request, form_lost=True)


def name_of(request: HttpRequest) -> str:
    """Who is acting on the board. Most actions are far from the field for the name, so a slip in it stops none."""
    return names.person_from(name_as_typed(request))


def name_as_typed(request: HttpRequest) -> str:
    """The home's owner picks a name, which every request carries."""
    account = request.user.get_username()
    if account == names.HUMAN:
        return request.POST.get("speaker", "").strip() or account
    return names.person_from(names.of_account(account))
