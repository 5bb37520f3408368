// What the page came with: the study's words for the page's own screens.

export const words = JSON.parse(document.body.dataset.words);

export function buttons(...names) {
  return names.map((name) => ({ name, words: words[`button_${name}`] }));
}
