import pytest

from tests.support.model import call, calls, fails, says


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        ([{"data": [{"id": "b"}, {"id": "models/a"}]}], ["a", "b"]),
        ([{"data": [{"id": "a"}], "has_more": True}, {"data": [{"id": "b"}], "has_more": False}], ["a", "b"]),
        ([{"models": [{"name": "models/a"}]}], ["a"]),
        ([[{"id": "a"}]], ["a"]),
        ([{"data": None}], []),
    ],
)
def test_refresh_models_reads_each_form_of_list(shop, model, pages, names):
    model.script(*pages)
    assert shop.api("post", "providers/main/refresh-models/").json()["models_served"] == names


def test_a_provider_with_no_list_says_to_type_the_name(shop, model):
    model.script(fails(404))
    assert "Type the model's name" in shop.api("post", "providers/main/refresh-models/").json()["detail"]


def test_the_test_button_makes_a_real_tool_call_of_two_turns(shop, model):
    address = f"/admin/agents/provider/{shop.project.provider_set.get().pk}/change/"

    def press(role="admin"):
        return shop.client(role).post(address, {"_button": "test"}, format="multipart", follow=True)

    assert 'value="refresh_models"' in shop.client().get(address).text
    model.script(calls(call("get_word")), lambda body: says(f"It is {body['messages'][-1]['content']}."))
    assert "called a tool and used its result" in press().text
    model.script(says("Hello."))
    assert "did not call the tool" in press().text
    assert (press("editor").status_code, len(model.requests)) == (403, 3)


def test_a_provider_in_use_cannot_be_deleted(shop, model):
    shop.agent(provider="main")
    refusal = shop.api("delete", "providers/main/")
    assert (refusal.status_code, "agent helper" in refusal.json()["detail"]) == (409, True)
