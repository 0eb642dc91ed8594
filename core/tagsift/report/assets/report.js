// Follows plots.js in the same script, and draws each figure from the JSON inside it.

const waiting = [...document.querySelectorAll(".plot")];

function drawNext() {
  const plot = waiting.shift();
  const figure = JSON.parse(plot.querySelector("script").textContent);
  plot.replaceChildren();
  return draw(plot, figure);
}

addEventListener("beforeprint", () => {
  while (waiting.length) drawNext();
});

// The page shows a report in a sandbox, and so has to ask it to print itself.
addEventListener("message", ({ source, data }) => {
  if (source === parent && data === "print") print();
});

// One at a time, so that the verdict can be read while the rest is drawn.
while (waiting.length) {
  await drawNext();
  await new Promise((resume) => setTimeout(resume));
}
document.body.dataset.drawn = "";
