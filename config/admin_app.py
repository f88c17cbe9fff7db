from django.contrib.admin import apps


class AdminConfig(apps.SimpleAdminConfig):
    """Loads the admin with the URLs, so that a command that serves no page starts sooner."""

    default_site = "config.admin_site.AdminSite"
