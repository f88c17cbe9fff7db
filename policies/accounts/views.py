"""Pages about the person who is signed in."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth import views as auth
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from policies.access import access_of
from policies.base.pages import PageRequest, public, signed_in
from policies.people import new_api_token, revoke_api_token


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["email"]
        help_texts = {"email": "Where notifications for you are sent."}


@signed_in
@never_cache
def account(request: PageRequest) -> HttpResponse:
    user, pressed = request.user, request.POST.get("do")
    profile = ProfileForm(request.POST if pressed == "profile" else None, instance=user)
    password = PasswordChangeForm(user, request.POST if pressed == "password" else None)
    password.fields["old_password"].widget.attrs.pop("autofocus")
    if profile.is_valid() or password.is_valid():
        update_session_auth_hash(request, (profile if pressed == "profile" else password).save())
        messages.success(request, "Saved.")
        return redirect("account")
    if "revoke" in request.POST:
        revoke_api_token(user, request.POST["revoke"])
        return redirect("account")
    if project := access_of(request).projects().first():
        request.project = project  # for the menu
    context = {"profile": profile, "password": password, "token": new_api_token(user) if pressed == "token" else ""}
    context["frame"] = "components/page.html" if project else "components/document.html"
    return render(request, "policies/account.html", context | {"tokens": user.auth_token_set.order_by("-created")})


class Invitation(auth.PasswordResetConfirmView):
    template_name = "policies/invitation.html"
    success_url = reverse_lazy("start")
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"


invitation: Any = public(Invitation.as_view())
