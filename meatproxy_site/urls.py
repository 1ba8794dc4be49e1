"""The pages. The routes that programs use are in `asgi`, outside Django's request cycle."""

from django.contrib import admin
from django.urls import include, path

from meatproxy_site.board import sign_in

admin.site.site_header = admin.site.site_title = "Meat Proxy admin"
admin.site.site_url = None

handler403 = sign_in.not_for_you
urlpatterns = [
    path("sign-in/<str:code>/", sign_in.follow_link, name="sign-in"),
    path("sign-in/", sign_in.with_password, name="password"),
    path("sign-out/", sign_in.sign_out, name="sign-out"),
    path("signed-out/", sign_in.signed_out, name="signed-out"),
    path("password/", sign_in.change_password, name="change-password"),
    path("admin/login/", sign_in.not_for_you),
    path("admin/password_change/", sign_in.change_password),
    path("admin/", admin.site.urls),
    path("", include("meatproxy_site.board.urls")),
]
