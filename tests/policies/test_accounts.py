import re

from django.test import Client

from tests.support.shop import Shop

PASSWORD = "a long and " + "unusual phrase"


def invite(shop, username):
    return shop.api("post", f"members/{shop.project.member_set.get(user__username=username).pk}/invite/")


def test_an_invitation_lets_a_new_member_choose_a_password_once(shop):
    form = {"project": shop.project.pk, "user": "newcomer", "role": 2}
    added = shop.client().post("/admin/policies/member/add/", form, format="multipart", follow=True)
    link = re.search(r"/invitation/[\w/-]+", added.text)[0]
    browser = Client()
    page = browser.post(browser.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD}, follow=True)
    assert page.request["PATH_INFO"] == "/p/shop/"
    assert "no longer works" in Client().get(link, follow=True).text
    assert invite(shop, "newcomer").status_code == 409


def test_an_admin_cannot_take_over_an_account_of_another_project_by_inviting_it(shop):
    Shop("other")
    shop.apply(members=[{"user": "other-admin"}, {"user": "newcomer"}])
    assert (invite(shop, "newcomer").status_code, invite(shop, "other-admin").status_code) == (200, 409)


def test_people_change_their_password_and_manage_their_own_tokens(shop):
    user = shop.user("viewer")
    user.set_password("the old one")
    user.save()
    client = shop.client("viewer")
    change = {"do": "password", "old_password": "the old one", "new_password1": PASSWORD, "new_password2": PASSWORD}
    client.post("/account/", change, format="multipart")
    assert shop.user("viewer").check_password(PASSWORD)

    token = client.post("/account/", {"do": "token"}, format="multipart").context["token"]
    script = Client(headers={"Authorization": f"Bearer {token}"})
    key = script.get("/api/v1/tokens/").json()["results"][0]["token_key"]
    assert shop.client("admin").delete(f"/api/v1/tokens/{key}/").status_code == 404
    client.post("/account/", {"revoke": key}, format="multipart")
    assert script.get("/api/v1/tokens/").status_code == 401
