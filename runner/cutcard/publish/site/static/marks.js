// The buttons of marks.html that copy the lines which settle a mark.
"use strict";

for (const button of document.querySelectorAll(".lines button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const lines = button.previousElementSibling;
    getSelection().selectAllChildren(lines); // for the keyboard, if the browser refuses
    await navigator.clipboard.writeText(`${lines.textContent}\n`);
    button.textContent = "Copied";
  });
}
