from django.contrib.auth import views as auth
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from config import monitoring, views
from config.admin_models import filled_site
from incidents.intake.views import ingest
from policies.accounts import views as accounts
from policies.base.discovery import collect
from policies.base.pages import public

in_project, in_installation = SimpleRouter(), SimpleRouter()
for router, listed in ((in_project, "routes"), (in_installation, "installation_routes")):
    for prefix, viewset in collect("api", listed):
        router.register(prefix, viewset, basename=prefix)

api = [
    path("schema/", public(SpectacularAPIView.as_view()), name="schema"),
    path("projects/<slug:project>/", include(in_project.urls)),
    *in_installation.urls,
]

urlpatterns = [
    re_path(r"^ingest/(?P<project>[\w-]+)/(?P<source>[\w-]+)(?:/(?P<suffix>.*))?$", ingest, name="ingest"),
    path("healthz", monitoring.healthz, name="healthz"),
    path("metrics", monitoring.Metrics.as_view(), name="metrics"),
    path("api/v1/", include((api, "api"))),
    path("p/<slug:project>/", include(collect("urls", "pages"))),
    path("", views.start, name="start"),
    path("sign-in/", public(auth.LoginView.as_view(template_name="config/sign_in.html")), name="sign_in"),
    path("sign-out/", public(auth.LogoutView.as_view()), name="sign_out"),
    path("account/", accounts.account, name="account"),
    path("invitation/<uidb64>/<token>/", accounts.invitation, name="invitation"),
    path("admin/", filled_site().urls),
]
