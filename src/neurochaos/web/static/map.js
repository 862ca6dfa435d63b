// The map in the side panel: a click shows the nearest item, and a drag lists those in its area.

import { get } from "./api.js";
import { $, element } from "./dom.js";

const LEAST_DRAG = 6; // pixels

// The map is drawn afresh whenever the model learns, so a drag keeps nothing of it but its bounds.
export function watchMap({ showRow, listArea }) {
  $("#side").addEventListener("pointerdown", (down) => {
    const bounds = down.target.closest(".map")?.getBoundingClientRect();
    if (!bounds || down.button) return;
    const frame = element("i", { className: "area" }), dragging = new AbortController();
    const inside = ({ x, y }) => [Math.min(Math.max(x, bounds.left), bounds.right), Math.min(Math.max(y, bounds.top), bounds.bottom)];
    const place = ([x, y]) => [(x - bounds.left) / bounds.width, (y - bounds.top) / bounds.height];
    const isDrag = ({ x, y }) => Math.hypot(x - down.x, y - down.y) >= LEAST_DRAG;
    const listen = (type, job) => addEventListener(type, job, { signal: dragging.signal });
    const end = () => (dragging.abort(), frame.remove());

    listen("pointermove", (event) => {
      const [x, y] = inside(event), [left, top] = [Math.min(x, down.x), Math.min(y, down.y)];
      frame.style.cssText = `left: ${left}px; top: ${top}px; width: ${Math.abs(x - down.x)}px; height: ${Math.abs(y - down.y)}px`;
      if (isDrag(event)) document.body.append(frame);
    });
    listen("pointercancel", end);
    listen("pointerup", async (event) => {
      end();
      const [across, downward] = place(inside(down));
      if (isDrag(event)) listArea([across, downward, ...place(inside(event))].join(" "));
      else showRow((await get("nearest", { across, down: downward }))[0]);
    });
  });
}
