// Starts the page. To read the rest, go from data.js through cuts.js and drawing.js to explorer.js.

import { data } from "dendroseq/data.js";
import { explore } from "dendroseq/explorer.js";
import { $, copy } from "dendroseq/html.js";

for (const frame of document.querySelectorAll(".frame")) {
  frame.onclick = () => {
    $("enlarged").querySelector("img")?.remove();
    $("enlarged").append(frame.firstChild.cloneNode());
    $("enlarged").showModal();
  };
}

$("theme").onchange = () => (document.documentElement.dataset.theme = $("theme").value);
$("copy-methods").onclick = () => copy(document.querySelector(".prose").textContent, "the methods");

// Paper can't be clicked open.
let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  for (const details of closed) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of closed) details.open = false;
});

if (data) explore();
