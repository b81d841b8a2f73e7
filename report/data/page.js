"use strict";

const FOLDED_ROWS = 12;

// Unknown values come last either way.
function sortRows(table, header) {
    const descends = header.ariaSort ? header.ariaSort === "ascending"
                                     : !header.classList.contains("text");
    for (const other of header.parentNode.cells)
        other.ariaSort = null;
    header.ariaSort = descends ? "descending" : "ascending";
    const order = new Intl.Collator("en", {numeric: true}).compare;
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((one, other) => {
        const [a, b] = [one, other].map(row => row.cells[header.cellIndex]);
        const [lacksA, lacksB] = [a, b].map(cell => ["", "-"].includes(cell.textContent));
        if (lacksA || lacksB)
            return lacksA - lacksB;
        const rise = a.dataset.v && b.dataset.v ? a.dataset.v - b.dataset.v
                                                : order(a.textContent, b.textContent);
        return descends ? -rise : rise;
    }));
}

for (const table of document.querySelectorAll("table.sorts")) {
    for (const header of table.tHead.rows[0].cells) {
        header.tabIndex = 0;
        header.onclick = () => sortRows(table, header);
        header.onkeydown = event => event.key === "Enter" && header.click();
    }
}

for (const table of document.querySelectorAll("table.folds")) {
    const count = table.tBodies[0].rows.length;
    if (count <= FOLDED_ROWS + 4)
        continue;
    const button = document.createElement("button");
    button.onclick = () => {
        const isFolded = table.classList.toggle("folded");
        button.dataset.printed = isFolded ? `${FOLDED_ROWS} of these ${count} rows are printed.` : "";
        button.firstChild.textContent = isFolded ? `Show ${count} rows` : "Show fewer";
    };
    button.append(document.createElement("span"));
    button.onclick();
    table.parentNode.after(button);
}

// A click widens a frame to the whole, and a second one goes back.
for (const flame of document.querySelectorAll(".flame")) {
    const spans = new Map([...flame.children].map(frame =>
        [frame, [parseFloat(frame.style.left), parseFloat(frame.style.width)]]));
    let widened = null;
    flame.onclick = event => {
        widened = event.target === widened ? null : event.target;
        const [start, whole] = spans.get(widened) ?? [0, 100];
        for (const [frame, [left, width]] of spans) {
            const from = Math.max(left, start), to = Math.min(left + width, start + whole);
            frame.hidden = to - from < 0.01;
            frame.style.left = `${100 * (from - start) / whole}%`;
            frame.style.width = `${100 * (to - from) / whole}%`;
        }
    };
}
