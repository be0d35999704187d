
const dialog = document.querySelector("dialog");

document.getElementById("grid").addEventListener("click", ({ target }) => {
  if (!target.dataset.details) return;
  const details = document.getElementById(target.dataset.details).content.cloneNode(true);
  document.getElementById("name").textContent = target.getAttribute("aria-label");
  document.getElementById("details").replaceChildren(details);
  dialog.showModal();
});

// A click on the backdrop has the dialog itself as its target.
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
});

document.getElementById("legend").addEventListener("change", ({ target }) => {
  for (const each of document.querySelectorAll(`#grid .${target.value}, section.${target.value}`)) {
    each.hidden = !target.checked;
  }
});
