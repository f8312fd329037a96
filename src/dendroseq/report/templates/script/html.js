// Making elements and wording numbers. Users' text only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);
export const whole = (number) => number.toLocaleString("en");
export const rounded = (number) => String(Number(number.toPrecision(4)));
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const link = (onclick, ...children) =>
  element("button", { className: "link", onclick }, ...children);

export const swatch = (colour) => element("i", { className: "swatch", style: `background: ${colour}` });

export function saveFile(name, type, text) {
  element("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

let fading;

export async function copy(text, what) {
  $("status").value = await navigator.clipboard?.writeText(text).then(
    () => `Copied ${what}.`,
    () => undefined,
  ) ?? "This browser does not let the page copy. Select the text, and copy it by hand.";
  clearTimeout(fading);
  fading = setTimeout(() => ($("status").value = ""), 4000);
}
