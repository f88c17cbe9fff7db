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

// A page that refreshes itself leaves the reader alone: it waits while they select or type, and keeps what they opened.
document.addEventListener("htmx:beforeRequest", (event) => {
  const { detail } = event;
  if (detail.requestConfig.verb !== "get") return;
  const isTyping = detail.target.contains(document.activeElement) && document.activeElement.matches("textarea, input");
  if (document.hidden || isTyping || !getSelection().isCollapsed) event.preventDefault();
});
let folds = [];
let focused = document.body;
const stops = () => [...document.querySelectorAll("main :is(a, button, summary)")];
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === "/sign-in/") {
    event.preventDefault();
    location.reload();
  }
  folds = [...document.querySelectorAll("details[id]")].map((details) => [details.id, details.open]);
  focused = document.activeElement;
});
document.addEventListener("htmx:afterSwap", () => {
  for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
  // Only onto the very same control, so that Enter never approves something else.
  if (!focused.isConnected) stops().find((stop) => stop.isEqualNode(focused))?.focus({ preventScroll: true });
});

// A slash goes to the search box, and Ctrl+Enter sends a text.
document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.select();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    const buttons = event.target.form.querySelectorAll("button");
    if (buttons.length === 1) buttons[0].click();
  }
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
  const source = document.getElementById(button.dataset.copy);
  if (navigator.clipboard) {
    navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } else {
    // Browsers keep the clipboard from a site without TLS.
    source.hidden = false;
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: press Ctrl+C";
  }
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
