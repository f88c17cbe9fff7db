from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.model import GROUNDED, call, calls, says

FILE = """---
name: Pool exhaustion
description: >
  When a service runs out
  of database connections.
license: MIT
---
# Pools

Compare the pool’s size with the last deploy.

---
Then count the waiters.
"""


def upload(shop, content, **options):
    file = SimpleUploadedFile("SKILL.md", content.encode() if isinstance(content, str) else content)
    url = "/api/v1/projects/shop/skills/import/file/"
    return shop.client("editor").post(url, {"file": file, **options}, format="multipart")


def test_an_agent_is_told_only_of_its_skills_and_loads_one_when_it_wants(shop, model):
    upload(shop, FILE)
    shop.apply(skills=[{"slug": "hush", "description": "Not given.", "text": "Hidden words."}])
    shop.agent(tools={"skills": ["pool-exhaustion"]})
    model.script(
        calls(call("load_skill", skill="pool-exhaustion"), call("load_skill", "other", skill="hush")), says(GROUNDED)
    )
    shop.run()
    first = str(model.requests[0])
    assert "pool-exhaustion: When a service runs out of database connections." in first and "waiters" not in first
    loaded, refused = model.results()
    assert "Then count the waiters." in loaded and "no such skill" in refused
    assert "Hidden words" not in model.everything_sent


def test_a_skill_file_imports_however_it_was_saved_and_replaces_only_when_told(shop):
    clean = upload(shop, FILE).json()
    assert (clean["slug"], clean["name"], clean["text"][:7]) == ("pool-exhaustion", "Pool exhaustion", "# Pools")
    assert upload(shop, FILE).status_code == 409
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert upload(shop, FILE.replace("\n", "\r\n").encode(encoding), replace=True).json() == clean
    file = SimpleUploadedFile("SKILL.md", FILE.replace("waiters", "sleepers").encode())
    assert "sleepers" in shop.submit("skills/import/file/", {"file": file, "replace": "on"}, "editor").text


def test_a_bad_skill_file_is_refused_with_the_cause(shop):
    for content, cause in [
        ("# Pools\n", "starts with a name and a description"),
        ("---\nname: pools\n---\nText", "needs a description"),
        ("---\nname: pools\ndescription: Use: now\n---\nText", "not YAML at line 3"),
        ("---\nname: pools\ndescription: Now\n---\n", "no instructions"),
        (FILE + "word " * 14_000, "may have 65,536"),
        (FILE + "word " * 60_000, "larger than 256 KiB"),
    ]:
        assert cause in upload(shop, content).json()[0]
    assert shop.listed("skills/") == []


def test_a_skill_in_use_cannot_be_deleted(shop):
    upload(shop, FILE)
    shop.agent(tools={"skills": ["pool-exhaustion"]})
    refusal = shop.api("delete", "skills/pool-exhaustion/", role="editor")
    assert refusal.status_code == 409 and "helper" in refusal.json()["detail"]
    shop.agent(tools={"skills": []})
    assert shop.api("delete", "skills/pool-exhaustion/", role="editor").status_code == 204
