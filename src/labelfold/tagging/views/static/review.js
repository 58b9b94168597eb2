// The server renders every page. This adds keys, and shows a decision without a full page load.
"use strict";

const UNREACHABLE =
  "labelfold is not answering, so this may not have been saved. All earlier decisions are. " +
  "Run 'labelfold review' again, and open the address that it prints.";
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
  const response = await fetch(address, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main")) throw new Error("Not one of our pages");
  return { page, response };
}

async function submit(form, button) {
  // A second key press must not answer for a row that has not been shown yet.
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  toast("status", form.dataset.busy ?? "Saving…");
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const { page, response } = await load(form.action, { method: "POST", body });
    if (new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
    document.title = page.title;
    document.body.replaceWith(page.body);
    history.replaceState(null, "", response.url);
    if (!response.ok) scrollTo(0, 0);
  } catch {
    toast("alert", UNREACHABLE);
  } finally {
    busy = false;
    document.body.removeAttribute("aria-busy");
  }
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
    document.getElementById(id).replaceWith(page.getElementById(id));
  } catch {
    toast("alert", UNREACHABLE);
  }
  preview = null;
  if (slider.value !== value) tryThreshold(slider);
}

document.addEventListener("submit", (event) => {
  if ((event.submitter?.formMethod || event.target.method) !== "post") return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("input", (event) => {
  if (event.target.dataset.preview) tryThreshold(event.target);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (event.key === "Enter" && event.target.dataset.enter) {
    event.preventDefault();
    document.getElementById(event.target.dataset.enter).click();
  } else if (!busy && !event.target.matches("input:not([type=range]), select, textarea")) {
    document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
  }
});
