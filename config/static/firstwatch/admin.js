// An action or a trigger shows only the fields that its kind uses, and those that still hold something to clear.
function showFieldsOf(select) {
  const uses = JSON.parse(select.dataset.shows);
  const prefix = select.name.replace(/\w+$/, "");
  for (const name of new Set(Object.values(uses).flat())) {
    const input = select.form.elements[prefix + name];
    const line = input?.closest?.(".field-line");
    if (!line) continue;
    const isSet = input.type === "checkbox" ? input.checked : input.value !== "";
    line.classList.toggle("unused", !isSet && !uses[select.value]?.includes(name));
    for (const group of [line.closest(".form-row"), line.closest("fieldset")]) {
      group?.classList.toggle("unused", !group.querySelector(".field-line:not(.unused)"));
    }
  }
}
for (const name of ["DOMContentLoaded", "change", "formset:added"]) {
  document.addEventListener(name, () => document.querySelectorAll("[data-shows]").forEach(showFieldsOf));
}
