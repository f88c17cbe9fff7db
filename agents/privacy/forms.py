from django import forms

from agents.privacy.preview import LONGEST


class PreviewForm(forms.Form):
    text = forms.CharField(
        label="Paste an alert or some log lines",
        help_text="It goes to no model, and is not kept.",
        max_length=LONGEST,
        strip=False,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false", "autocomplete": "off"}),
    )
