// The server renders every page. This adds keys, and shows a decision without a full page load.
"use strict";

const UNREACHABLE =
  "labelfold is not answering, so this may not have been saved. All earlier decisions are. " +
  "Run 'labelfold review' again, and open the address that it prints.";
// The same click or key again within this many milliseconds was meant for the same item.
const DOUBLE = 450;
const FOOTER = document.currentScript.dataset.footer;
// Undo goes through this tab's own steps. The name is stored only between two pages, so that a
// duplicate of the tab gets another.
const tab = sessionStorage.tab ?? crypto.randomUUID();
delete sessionStorage.tab;
addEventListener("pagehide", () => (sessionStorage.tab = tab));
let busy = false;
let preview = null;

function toast(role, message) {
  document.querySelector(".toast")?.remove();
  if (!message) return;
  const note = Object.assign(document.createElement("p"), { className: "toast", textContent: message });
  note.setAttribute("role", role);
  document.body.append(note);
}

async function load(address, options) {
  const response = await fetch(address, { headers: { Tab: tab }, ...options });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main, footer")) throw new Error("Not one of our pages");
  return { page, response };
}

// A link cannot say which tab follows it, so a page comes without the tab's steps.
const ready = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve))
  .then(() => load(FOOTER))
  .then(({ page }) => document.querySelector("footer").replaceWith(page.querySelector("footer")))
  .catch(() => {});

const lastGesture = () => JSON.parse(sessionStorage.gesture ?? "{}");
const fields = () => [...document.querySelectorAll("form[data-tag] :is(input:not([type=hidden]), textarea, select)")];
const fieldName = (field) => `${field.form.dataset.tag} ${field.name}`;
const savedValue = (field) => field.defaultValue ?? (field.querySelector("[selected]") ?? field.options[0]).value;

// Show a new state, with what was typed and is not saved yet, and with the focus where it was.
function show(page, focused) {
  const typed = new Map(fields().map((field) => [fieldName(field), [savedValue(field), field.value]]));
  const name = focused.getAttribute("name");
  const value = name === "decision" ? `[value="${focused.value}"]` : "";
  const peers = () => [...document.querySelectorAll(`${focused.closest("footer") ? "footer" : "main"} ${focused.localName}[name="${name}"]${value}`)];
  const place = peers().indexOf(focused);
  document.title = page.title;
  document.body.replaceWith(page.body);
  for (const field of fields()) {
    const [saved, value] = typed.get(fieldName(field)) ?? [];
    if (saved !== savedValue(field) || value === saved) continue;
    field.value = value;
    if (field.selectedIndex < 0) field.value = saved;
    if (field.dataset.preview) tryThreshold(field);
  }
  const peer = place < 0 ? null : (peers()[place] ?? peers().at(-1));
  // After a click, the space bar should scroll, and not decide the next item.
  const spot = lastGesture().key === null && peer?.matches("button") ? peer.form : peer;
  const next = document.querySelector("[role=alert]") ?? spot ?? document.querySelector("h1");
  if (next.tabIndex < 0) next.tabIndex = -1;
  next.focus({ preventScroll: true });
}

async function submit(form, button) {
  busy = true;
  document.documentElement.setAttribute("aria-busy", "true");
  toast("status", form.dataset.busy ?? "Saving…");
  const body = new URLSearchParams(new FormData(form, button));
  try {
    await ready;
    const { page, response } = await load(form.action, { method: "POST", body });
    const moves = new URL(response.url).pathname !== location.pathname;
    show(page, document.activeElement);
    history[moves ? "pushState" : "replaceState"](null, "", response.url);
    if (moves || !response.ok) scrollTo(0, 0);
  } catch {
    toast("alert", UNREACHABLE);
  }
  // After a slow answer too, the next item is in sight for a moment before it can be decided.
  const last = lastGesture();
  sessionStorage.gesture = JSON.stringify({ ...last, at: Math.max(last.at, Date.now() - DOUBLE / 2) });
  busy = false;
  document.documentElement.removeAttribute("aria-busy");
}

async function tryThreshold(slider) {
  // One request at a time. When it returns, the slider may have moved on.
  if (preview) return;
  const value = (preview = slider.value);
  const address = new URL(location);
  address.searchParams.set(slider.name, value);
  try {
    const { page } = await load(address);
    const id = slider.dataset.preview;
    if (slider.isConnected) document.getElementById(id).replaceWith(page.getElementById(id) ?? "");
  } catch {
    toast("alert", UNREACHABLE);
  }
  preview = null;
  if (slider.value !== value) tryThreshold(slider);
}

// Keys click too. The last click is stored, since the second may land on another page.
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!control) return;
  const last = lastGesture();
  const key = event.detail ? null : (control.dataset.key ?? control.textContent);
  const now = { key, x: event.screenX, y: event.screenY, at: Date.now() };
  const isSame = key === last.key && (key !== null || Math.hypot(now.x - last.x, now.y - last.y) < 12);
  const repeats = event.detail > 1 || (isSame && now.at - last.at < DOUBLE);
  sessionStorage.gesture = JSON.stringify(now);
  if (control.matches("button") ? busy || repeats : control.dataset.key && busy) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  if ((event.submitter?.formMethod || event.target.method) !== "post") return;
  event.preventDefault();
  if (!busy) submit(event.target, event.submitter);
});

document.addEventListener("input", (event) => {
  if (event.target.dataset.preview) tryThreshold(event.target);
});

document.addEventListener("keydown", async (event) => {
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (event.key === "Enter" && "enter" in event.target.dataset) {
    // The button beside the field, and not the form's first.
    event.preventDefault();
    event.target.nextElementSibling.click();
  } else if (!event.target.matches("input:not([type=range]), select, textarea")) {
    const key = (event.shiftKey ? "shift+" : "") + event.key.toLowerCase();
    if (key.endsWith("u")) await ready;
    document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.click();
  }
});

// Back shows the present state, and never a page from the browser's memory.
addEventListener("popstate", () => location.hash || location.reload());
addEventListener("pageshow", (event) => event.persisted && location.reload());
