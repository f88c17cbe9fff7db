import io
import zipfile
from datetime import date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from incidents.register import spellings
from incidents.register.models import Control, Evidence, Framework, Risk
from policies.models import AuditEntry
from tests.support.register import FILES, fill_register, upload, workbook

CLEAN = """Ref,Title,Likelihood,Loss,Status,Review due
R-1,Café,2.5,1234.5,Open,2031-02-01
R-2,Fire,4,900,Closed,2031-03-14
"""
EXPECTED = [
    ("R-1", "Café", 2.5, 1234.5, "open", date(2031, 2, 1)),
    ("R-2", "Fire", 4, 900, "closed", date(2031, 3, 14)),
]
CELLS = [
    ["Ref", "Title", "Likelihood", "Loss", "Status", "Review due"],
    ["R-1", "Café", 2.5, 1234.5, "Open", datetime(2031, 2, 1)],
    ["R-2", "Fire", 4, 900, "Closed", "14 March 2031"],
]
GERMAN = CLEAN.replace(",", ";").replace("2.5", "2,5").replace("1234.5", "1.234,50 €")


def dated(first, second):
    return CLEAN.replace("2031-02-01", first).replace("2031-03-14", second)


def risks():
    return list(Risk.objects.values_list("ref", "title", "likelihood", "loss", "status", "review_due"))


def test_files_as_people_save_them_import_like_a_clean_one(shop):
    heading, *lines = CLEAN.splitlines(keepends=True)
    for content in [
        CLEAN,
        GERMAN.replace("\n", "\r\n").encode("cp1252"),
        f"sep=;\n{GERMAN}".encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("\n", "\r"),
        f"Risk\nExported by the board, 2031\n\n{heading},,,\n{lines[0]}\n{heading}{lines[1]},,,,,\n",
        CLEAN.replace(heading, "RISK ID,risk_name,Likelihood (1-5),LOSS,state,Next Review\n").replace("Open", "OPEN"),
        CLEAN.replace("1234.5", '"$1,234.50"').replace(",4,", ",4 - Likely,"),
        dated("01/02/2031", "14/03/2031"),
        dated("2/1/31", "3/14/31"),
        dated("01.02.2031", "14.3.2031 09:30"),
        dated('"Feb 1st, 2031"', "14-Mar-31"),
        dated("2031-02-01T00:00:00Z", "47921"),
        workbook(Notes=[["Read me"]], Sheet2=[["Our risks"], [], *([None, *row] for row in CELLS), []]),
        workbook(Controls=[["Title"], ["Backups"]], Risks=CELLS),
    ]:
        Risk.objects.all().delete()
        assert upload(shop, "risks", content).json() == {
            "added": 2,
            "changed": 0,
            "unchanged": 0,
            "ignored_columns": [],
        }
        assert risks() == EXPECTED, content


def test_what_is_ambiguous_is_refused_with_the_cause_and_an_option_settles_it(shop):
    for content, cause, options in [
        (
            dated("01/02/2031", "2031-03-14"),
            "Row 2: Review due: “01/02/2031” could be 1 February 2031 or 2 January 2031",
            {"date_order": "day_first"},
        ),
        ("Title;Loss\nFire;1.234\n", "Row 2: Loss: “1.234” could be 1.234 or 1234", {"decimal_mark": "comma"}),
        (workbook(Old=[["Title"], ["Gone"]], New=CELLS), "Set the sheet: Old, New", {"sheet": "new"}),
    ]:
        assert cause in upload(shop, "risks", content).json()["file"][0]
        assert upload(shop, "risks", content, **options).status_code == 200
    assert risks() == EXPECTED
    upload(shop, "risks", "Title;Loss\nFire;1.234\n", decimal_mark="comma")
    upload(shop, "risks", "Title\nПожар\n".encode("cp1251"), encoding="cp1251")
    assert dict(Risk.objects.values_list("title", "loss")) == {"Café": 1234.5, "Fire": 1234, "Пожар": None}


def test_a_file_with_a_bad_row_imports_nothing_and_names_the_row(shop):
    for last, fault in [
        ("R-3,Theft,9,,,", "Row 5: Likelihood: Ensure this value is less than or equal to 5."),
        ("R-3,Theft,,,Sleeping,", "Row 5: Status: “Sleeping” is not known. Choose from: open,"),
        ("R-3,Theft,,,,31/02/2031", "Row 5: Review due: “31/02/2031” is not a date."),
        ("R-3,Theft,,lots,,", "Row 5: Loss: “lots” is not a number."),
        ("R-3,,1,,,", "Row 5: Title: This field cannot be blank."),
        (",Total,,2134.5,,", "Row 5: It looks like a total"),
        (",Exported on Monday,,,,", "Row 5: It looks like a total, a heading or a remark."),
        ("r-1,Again,,,,", "Row 5: It is the same record as row 2."),
        ("R-3,Theft,2,5,900,Open,2031-03-14", "Row 5: It has more cells than there are headings."),
        ('R-3,"Theft,,,,\nR-4,Flood,,,,', "Row 5: a quotation mark is not closed"),
    ]:
        response = upload(shop, "risks", f"{CLEAN}\n{last}\n")
        assert (response.status_code, response.json()["file"][0][: len(fault)]) == (400, fault)
    assert upload(shop, "controls", FILES["controls"] + "New,1,,,\n").status_code == 400
    assert (risks(), Framework.objects.count()) == ([], 0)


def test_a_workbook_gives_what_it_shows_or_says_why_not(shop):
    def dress(sheet):
        sheet.merge_cells("C2:C3")
        sheet["A3"].number_format = "0.00"

    rows = [["Ref", "Title", "Status"], [5.1, "Policies", "Done"], [5.1, "Assets"], [6, "Screening"]]
    assert upload(shop, "controls", workbook(dress, Sheet=rows), framework="ISO 27001").json()["added"] == 3
    stored = list(Control.objects.values_list("ref", "status"))
    assert stored == [("5.1", "implemented"), ("5.10", "implemented"), ("6", "not_assessed")]
    for ref, fault in [
        ("#REF!", "shows the error #REF!"),
        ("=1+1", "has no result"),
        (date(2031, 1, 5), "into a date"),
    ]:
        assert fault in upload(shop, "risks", workbook(Sheet=[["Ref", "Title"], [ref, "Fire"]])).json()["file"][0]


def test_files_beyond_the_limits_or_of_another_kind_are_refused(shop):
    inflating = io.BytesIO()
    with zipfile.ZipFile(inflating, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21 * 2**20))
    for content, fault in [
        (b"a" * (5 * 2**20 + 1), "larger than 5 MiB"),
        ("Title\n" + "Fire\n" * 5001, "more than 5,000 rows"),
        (inflating.getvalue(), "20 MiB once unpacked"),
        (workbook(Sheet=CELLS)[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0 and so on", "old .xls workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither XLSX nor text"),
        ("Colour,Size\nRed,2\n", "No row of headings"),
        ("Title,Status,Status\nFire,Open,Closed\n", "Two columns could be “Status”"),
        ("Title,Status\n", "no rows below"),
    ]:
        assert fault in upload(shop, "risks", content).json()["file"][0]
    assert risks() == []


def test_a_second_import_changes_only_the_columns_that_it_has(shop):
    fill_register(shop)
    for kind, content in FILES.items():
        again = upload(shop, kind, content).json()
        assert (again["added"], again["changed"]) == (0, 0)
    done = upload(shop, "controls", "Ref,Title,Status,Mood\n21.2.D,Suppliers,Done,fine\n", framework="nis2").json()
    assert done == {"added": 0, "changed": 1, "unchanged": 0, "ignored_columns": ["Mood"]}
    assert Control.objects.values_list("status", "owner").get(title="Suppliers") == ("implemented", "Purchasing")
    assert [one.ref for one in Evidence.objects.get(ref="EV-2").controls.all()] == ["21.2.a", "A.8.24"]
    assert "“9.9” is not in the register" in upload(shop, "evidence", "Title,Controls\nScan,9.9\n").json()["file"][0]
    assert AuditEntry.objects.filter(action="REGISTER_IMPORT").count() == 11


def test_the_page_imports_and_shows_where_the_project_stands(shop):
    def send(content):
        file = SimpleUploadedFile("controls.csv", content.encode())
        return shop.submit("register/import/", {"kind": "controls", "file": file}, "editor").text

    assert "Row 9: Title" in send(FILES["controls"] + "NIS2,1,,,\n")
    shown = send(FILES["controls"])
    assert "7 added" in shown and "2 of 5 implemented" in shown


def test_records_are_kept_through_the_api_by_the_same_rules(shop):
    fill_register(shop)
    made = shop.api("post", "register/risks/", {"ref": "R-9", "title": "Fire", "likelihood": 3, "impact": 4}, "editor")
    assert (made.json()["score"], made.json()["level"]) == (12, "high")
    for wrong in ({"ref": "R-9"}, {"impact": 6}, {"impact": "NaN"}):
        assert shop.api("post", "register/risks/", {"title": "Other", **wrong}, "editor").status_code == 400
    assert shop.api("delete", "register/frameworks/nis2/", role="editor").status_code == 409
    assert len(shop.listed("register/controls/?framework__slug=nis2&status=not_implemented", "contributor")) == 2


@given(
    st.dates(date(1970, 1, 1), date(2069, 12, 31)), st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y"])
)
def test_a_date_is_read_rightly_or_refused(day, spelling):
    order = spellings.MONTH_FIRST if spelling.startswith("%m") else spellings.DAY_FIRST
    assert spellings.read_date(day.strftime(spelling), order) == day
    if "/" in spelling and day.day <= 12 and day.day != day.month:
        with pytest.raises(spellings.Unclear):
            spellings.read_date(day.strftime(spelling), "")
    else:
        assert spellings.read_date(day.strftime(spelling), "") == day


@given(st.integers(0, 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_with_cents_needs_no_option(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert spellings.read_number(written, "") == cents / 100
