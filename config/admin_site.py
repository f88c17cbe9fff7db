from typing import Any

from csp.decorators import csp_update
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.templatetags.static import static
from django.urls import URLPattern, reverse
from unfold.sites import UnfoldAdminSite

from config import admin_menu
from policies.access import access_of


class AdminSite(UnfoldAdminSite):
    """Open to every member: each model's admin then applies the member's role."""

    final_catch_all_view = False
    index_title = "Configuration"
    index_template = "admin/topics.html"

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if not context["has_permission"]:
            return context
        topics = admin_menu.topics(context["available_apps"], request.path)
        return context | {
            "topics": topics,
            "sidebar_navigation": [admin_menu.ways_back(request), *topics],
            "account_links": [{"title": "Password and API tokens", "link": reverse("account")}],
            "styles": [static("firstwatch/admin.css")],
            "scripts": [static("firstwatch/admin.js")],
        }

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and (request.user.is_superuser or bool(access_of(request).roles))

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.user.is_authenticated:
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    login.public = True  # type: ignore[attr-defined]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        # The admin's theme is built on Alpine.js, which evaluates its attributes.
        relaxed = {"script-src": ["'self'", "'unsafe-eval'"], "style-src": ["'self'", "'unsafe-inline'"]}
        guarded: Any = csp_update(relaxed)(super().admin_view(view, cacheable))
        guarded.admin_site = self
        return guarded

    def get_urls(self) -> list[URLPattern]:
        # Django's "view on site" shortcut would tell whether an object exists in another project.
        return [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]
