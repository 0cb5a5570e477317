// Text from the trace only ever becomes text nodes, never markup.
import { printable } from "./format.js";

export function byId(id) {
  return document.getElementById(id);
}

export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export function swatch(key) {
  return element("span", { class: "swatch", style: `background: var(--${key})` });
}

export function legendItem(key, title = key) {
  return element("li", {}, swatch(key), title);
}

export function noteLine(text) {
  return element("p", { class: "quiet note" }, `Note: ${printable(text)}`);
}

/** Gives a button that copies the text of `code`. */
export function copyButton(code) {
  const button = element("button", { type: "button" }, "Copy");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Press Ctrl+C";
    }
  });
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
  return button;
}

/** Shows what `describe(event)` gives, if anything, beside the pointer. */
export function addTooltip(node, describe) {
  const tooltip = byId("tooltip");
  node.addEventListener("pointermove", (event) => {
    tooltip.textContent = describe(event) ?? "";
    tooltip.hidden = !tooltip.textContent;
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
    tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight)}px`;
  });
  node.addEventListener("pointerleave", () => {
    tooltip.hidden = true;
  });
}
