// The buttons and links of marks.html.
"use strict";

// Each copies the lines that settle a mark.
for (const button of document.querySelectorAll(".lines button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const lines = button.previousElementSibling;
    getSelection().selectAllChildren(lines); // for the keyboard, if the browser refuses
    await navigator.clipboard.writeText(`${lines.textContent}\n`);
    button.textContent = "Copied";
  });
}

// A link to a pair of files unfolds it.
for (const link of document.querySelectorAll("a.compare")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
}
