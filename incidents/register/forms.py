from django import forms

from incidents.register import spellings
from incidents.register.models import KINDS

FROM_THE_FILE = ("", "Tell from the file")
DATE_ORDERS = [(spellings.DAY_FIRST, "Day first: 31/03/2027"), (spellings.MONTH_FIRST, "Month first: 03/31/2027")]
DECIMAL_MARKS = [(spellings.POINT, "Point: 1,234.5"), (spellings.COMMA, "Comma: 1.234,5")]
OTHER_ENCODINGS = [
    ("cp1250", "Central European (Windows)"),
    ("cp1251", "Cyrillic (Windows)"),
    ("mac_roman", "Western (Mac)"),
    ("cp932", "Japanese (Windows)"),
    ("gb18030", "Chinese (GB 18030)"),
]
FRAMEWORK_HELP = "The framework or regulation of rows that name none. A new one is added."


class ImportForm(forms.Form):
    kind = forms.ChoiceField(label="The file holds", choices=[(kind, kind.capitalize()) for kind in KINDS])
    file = forms.FileField(help_text="CSV or XLSX, with a row of headings. Up to 5 MiB and 5,000 rows.")
    framework = forms.CharField(required=False, max_length=64, help_text=FRAMEWORK_HELP)
    sheet = forms.CharField(required=False, max_length=64, help_text="Only needed if several sheets would fit.")
    date_order = forms.ChoiceField(required=False, choices=[FROM_THE_FILE, *DATE_ORDERS])
    decimal_mark = forms.ChoiceField(required=False, choices=[FROM_THE_FILE, *DECIMAL_MARKS])
    encoding = forms.ChoiceField(required=False, choices=[("", "Unicode or Western (Windows)"), *OTHER_ENCODINGS])
