export function find<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return found;
}

export function fromTemplate(id: string): HTMLElement {
  return find("*", document.importNode(find<HTMLTemplateElement>(`#${id}`).content, true));
}

/** Strings become text and never markup, so nothing that a model or a tool wrote can run in the page. */
export function element(tag: string, ...children: (string | Node)[]): HTMLElement {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}
