// A citation opens its evidence.
document.addEventListener("click", (event) => {
  const cite = event.target.closest("a.cite");
  const evidence = cite && document.getElementById(cite.hash.slice(1));
  if (!evidence) return;
  event.preventDefault();
  evidence.open = true;
  evidence.querySelector("summary").focus({ preventScroll: true });
  (evidence.querySelector("mark") || evidence).scrollIntoView({ block: "center" });
});

// A page that follows a live run keeps open what the reader had opened.
let opened = [];
document.addEventListener("htmx:beforeSwap", () => {
  opened = [...document.querySelectorAll("details[id][open]")].map((details) => details.id);
});
document.addEventListener("htmx:afterSwap", () => {
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
  button.textContent = "Copied";
});

// An action or a trigger shows only the fields that its kind uses.
function showFieldsOf(select) {
  const uses = JSON.parse(select.dataset.shows);
  const optional = new Set(Object.values(uses).flat());
  for (const field of select.closest("[data-part]").querySelectorAll("[data-field]")) {
    const name = field.dataset.field;
    field.hidden = optional.has(name) && !uses[select.value]?.includes(name);
  }
}
document.querySelectorAll("[data-shows]").forEach((select) => {
  showFieldsOf(select);
  select.addEventListener("change", () => showFieldsOf(select));
});

// A page that follows a run says so when it loses the server, and keeps trying.
for (const [name, lost] of [["htmx:sendError", true], ["htmx:responseError", true], ["htmx:afterSwap", false]]) {
  document.addEventListener(name, () => document.getElementById("lost")?.toggleAttribute("hidden", !lost));
}
