"""Form fields for our model fields, and the form that validates a setting as the API does."""

import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import capfirst

from policies.base import fields


class LinesField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        if isinstance(value, list | dict):
            return value
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class PairsField(LinesField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name}: {text}" for name, text in value.items()) if isinstance(value, dict) else value

    def to_python(self, value: Any) -> Any:
        if isinstance(value, dict):
            return value
        pairs = [line.partition(":") for line in super().to_python(value)]
        if not all(name and colon for name, colon, _ in pairs):
            raise ValidationError("Write one pair a line, as name: value.")
        return {name.strip(): text.strip() for name, _, text in pairs}


class WriteOnly(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


def field_for(column: Any, ticks: Any = forms.CheckboxSelectMultiple, **options: Any) -> forms.Field | None:
    """The form field of one of our own model fields, or None for any other."""
    options = {"label": capfirst(column.verbose_name), "help_text": column.help_text, "required": False} | options
    attrs = {"rows": 3} | options.pop("attrs", {})
    if isinstance(column, fields.SecretField):
        options["help_text"] += " Never shown again. Leave empty to keep it, or enter - to remove it."
        return forms.CharField(widget=WriteOnly(attrs | {"rows": 2, "autocomplete": "off"}), **options)
    if isinstance(column, fields.TextListField) and column.choose_from:
        choices = [(name, name.capitalize()) for name in column.choose_from]
        return forms.MultipleChoiceField(choices=choices, widget=ticks, **options)
    if isinstance(column, fields.TextListField):
        options["help_text"] += " One a line."
        return LinesField(widget=forms.Textarea(attrs), initial=column.get_default(), **options)
    if isinstance(column, fields.TextMapField):
        options["help_text"] += " One a line, as name: value."
        return PairsField(widget=forms.Textarea(attrs), **options)
    return None


class SettingForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        uses = getattr(self.instance, "FIELDS_FOR", None)
        for field in self.fields.values():
            choices = field.choices if isinstance(field, forms.TypedChoiceField) else []
            # The kind of an action or a trigger says which of its other fields the page shows.
            if uses and set(uses) <= {value for value, _ in choices}:  # type: ignore[union-attr]
                field.widget.attrs["data-shows"] = json.dumps(uses)

    def clean(self) -> dict[str, Any]:
        super().clean()
        for column in self.instance._meta.concrete_fields:
            if isinstance(column, fields.SecretField) and column.name in self.cleaned_data:
                self.cleaned_data[column.name] = self._secret(column, self.cleaned_data[column.name])
        return self.cleaned_data

    def _secret(self, column: fields.SecretField, typed: str) -> Any:
        if not typed:
            return getattr(self.instance, column.name)
        if typed == "-":
            return column.empty()
        return PairsField().to_python(typed) if isinstance(column, fields.SecretMapField) else typed

    def _get_validation_exclusions(self) -> set[str]:
        # A slug is unique in its project, also where the form does not show the project.
        excluded = super()._get_validation_exclusions()  # type: ignore[misc]
        return excluded - {"project"} if getattr(self.instance, "project_id", None) else excluded

    def _post_clean(self) -> None:
        if self.errors:
            return  # the model's own checks may count on every field being there
        super()._post_clean()  # type: ignore[misc]
        if not self.errors and (
            links := {link.name: self._linked(link.name) for link in self.instance._meta.many_to_many}
        ):
            try:
                self.instance.clean_links(links)
            except ValidationError as error:
                self._update_errors(error)

    def _linked(self, name: str) -> list[Any]:
        if name in self.cleaned_data:
            return list(self.cleaned_data[name])
        return list(getattr(self.instance, name).all()) if self.instance.pk else []

    def _update_errors(self, errors: Any) -> None:
        for name, problems in getattr(errors, "error_dict", {None: [errors]}).items():
            self.add_error(name if name in self.fields else None, problems)


class PartFormSet(forms.BaseInlineFormSet):
    def full_clean(self) -> None:
        for form in self.forms if self.is_bound else ():
            form.instance.project_id = self.instance.project_id
            setattr(form.instance, self.fk.name, self.instance)
        super().full_clean()
