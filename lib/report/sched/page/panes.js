// The listing, the source beside it, and the picked instruction's details beneath them.

const ROW_HEIGHT = 18; // as in the style sheet
const SPARE_ROWS = 10; // beyond each edge of a pane
const MOST_SELECTED_ROWS = 10000;

// Only the rows in sight exist, so their number does not matter. A row stays the same element while
// it is in sight or among selected text, which would otherwise be lost.
class Pane {
	constructor(id, makeRow, onPick) {
		Object.assign(this, { box: byId(id), makeRow, items: [], first: 0, end: 0 });
		this.rows = this.box.querySelector(".rows");
		this.classesOf = () => ({});
		this.box.onscroll = () => this.draw();
		this.rows.onclick = ({ target }) => {
			const item = target.closest(".pickable")?.item;
			if (item && !target.closest("a") && !this.hasSelection())
				onPick(item);
		};
		new ResizeObserver(() => this.draw()).observe(this.box);
	}

	hasSelection() {
		const selection = getSelection();
		return !selection.isCollapsed && this.rows.contains(selection.anchorNode);
	}

	fill(columns, items) {
		items.forEach((item, row) => item.row = row);
		Object.assign(this, { items, first: 0, end: 0 });
		this.box.querySelector(".columns").textContent = columns;
		this.rows.replaceChildren();
		this.rows.style.cssText = `height: ${items.length * ROW_HEIGHT}px`;
		this.box.scrollTo(0, 0);
	}

	make(first, end) {
		return this.items.slice(first, end).map(item => Object.assign(item.heading
			? element("div", "row " + item.className, "  ; " + item.heading)
			: this.makeRow(item), { item }));
	}

	draw() {
		const top = Math.floor(this.box.scrollTop / ROW_HEIGHT);
		let first = Math.max(0, top - SPARE_ROWS);
		let end = Math.min(this.items.length, top + this.pageRows() + SPARE_ROWS);
		const both = [Math.min(first, this.first), Math.max(end, this.end)];
		if (this.hasSelection() && both[1] - both[0] <= MOST_SELECTED_ROWS)
			[first, end] = both;
		for (const row of [...this.rows.children])
			if (row.item.row < first || row.item.row >= end)
				row.remove();
		if (!this.rows.children.length)
			this.first = this.end = first;
		this.rows.prepend(...this.make(first, this.first));
		this.rows.append(...this.make(this.end, end));
		Object.assign(this, { first, end });
		this.rows.style.paddingTop = first * ROW_HEIGHT + "px";
		for (const row of this.rows.children)
			for (const [name, isOn] of Object.entries(this.classesOf(row.item)))
				row.classList.toggle(name, Boolean(isOn));
	}

	pageRows() {
		return Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT) - 1);
	}

	firstInSight() {
		return this.items.slice(Math.ceil(this.box.scrollTop / ROW_HEIGHT));
	}

	scrollTo(row) {
		this.box.scrollTop = row * ROW_HEIGHT;
	}

	// Next to an edge it scrolls no further than it must, so that stepping is smooth.
	reveal({ row }) {
		const top = this.box.scrollTop / ROW_HEIGHT;
		const last = top + this.pageRows() - 1;
		if (row < top - 2 || row > last + 2)
			this.scrollTo(row - Math.floor(this.pageRows() / 2));
		else if (row < top || row > last)
			this.scrollTo(row < top ? row : top + row - last);
	}
}

const column = (value, width = 7) => String(value ?? "").padStart(width - 1) + " ";
const isTraced = () => Boolean(place.fn.trace_differences);
const addressWidth = () => Math.max(9, hex(place.fn.end).length + 2);

function instructionRow(inst) {
	const code = element("span", "code", inst.instruction);
	if (inst.unit)
		code.style.setProperty("--key", `var(--${inst.unit})`);
	const { measured } = inst;
	const target = branchTarget(inst);
	const row = element("div", "row pickable" + (inst.off_path ? " off-path" : ""),
		element("span", "faint", column(hex(inst.address), addressWidth())),
		column(inst.cycles), element("span", "warning", column(inst.stall, 6)),
		isTraced() && element("span", "measured", column(measured && Math.round(measured.cycles), 9)),
		code, target !== undefined && ["  \u2192 ", link(target)],
		inst.marks.map(mark => ["  ", element("span", severityOf(mark), `\u25c6 ${mark.rule}`)]),
		inst.waits_for !== undefined &&
			element("span", "warning", `  ${inst.reason}, waits for `, link(inst.waits_for)),
		inst.line && inst.file !== place.fn.path &&
			inst.sourceLine !== place.fn.listing[inst.index - 1]?.sourceLine &&
			element("span", "faint", `  ; ${lineName(inst)}`));
	// The keyboard has the same links in the details, and need not pass through every row's.
	row.querySelectorAll("a").forEach(anchor => anchor.tabIndex = -1);
	return row;
}

function sourceRow(line) {
	return element("div", line.insts ? "row pickable" : "row faint",
		element("span", "faint", column(line.line, 6)), column(line.insts && line.cycles),
		element("span", "warning", column(line.stall || "", 6)),
		isTraced() && column(line.insts && Math.round(line.measured_cycles), 9),
		element("span", "code", sourceFiles.get(line.file)?.lines.get(line.line)));
}

const slowestOf = insts => insts.reduce((a, b) => b.cycles > a.cycles ? b : a);

// A line opens on its slowest instruction, in the chosen loop if it has one there.
function instOfLine({ insts }) {
	const here = insts.filter(inst => scopeOf(place.fn, inst) === place.scope);
	return slowestOf(here.length ? here : insts);
}

const pick = (inst, how) => go(placeOf(place.fn, inst), how);
const listingPane = new Pane("listing", instructionRow, inst => pick(inst, "step"));
const sourcePane = new Pane("source", sourceRow, line => pick(line === place.picked?.sourceLine
	? line.insts[(line.insts.indexOf(place.picked) + 1) % line.insts.length]
	: instOfLine(line), "step"));

function listingItems(fn) {
	const heading = (address, className, text) => ({ address, className, heading: text });
	const headings = groupBy([
		...fn.loops.map(loop => heading(loop.begin, "note", describeLoop(loop))),
		...fn.barriers.map(barrier => heading(barrier.address, "barrier", describeBarrier(barrier))),
		...fn.regions.map(region => heading(region.begin, "faint",
			`region: ${region.cycles} cycles, bound by ${region.bound}` +
			(region.off_path ? "; off the timed path" : ""))),
	], item => item.address);
	return fn.listing.flatMap(inst => [...headings.get(inst.address) ?? [], inst]);
}

// The lines of one file that have code, and those that the page holds next to them.
function fileItems(fn, file, lines) {
	const source = sourceFiles.get(file);
	const items = [{ className: "note", heading: file }];
	if (!source || source.newer_than_code)
		items.push({ className: "warning", heading: source
			? "newer than the code: its lines may have moved" : "its text could not be read" });
	const numbers = new Set(lines.map(({ line }) => line));
	for (const { line } of lines)
		for (let near = line - 3; near <= line + 3; near++)
			if (source?.lines.has(near))
				numbers.add(near);
	for (const line of [...numbers].sort((a, b) => a - b)) {
		if (source && items.at(-1).line < line - 1)
			items.push({ className: "faint", heading: "\u2026" });
		items.push(fn.lineOf.get(lineKey({ file, line })) ?? { file, line });
	}
	return items;
}

function fillPanes() {
	const { fn } = place;
	const figures = column("cycles") + column("stall", 6) + (isTraced() ? column("measured", 9) : "");
	listingPane.fill(column("address", addressWidth()) + figures + " instruction", listingItems(fn));
	sourcePane.fill(column("line", 6) + figures + " source, in one whole pass",
		[...groupBy(fn.lineOf.values(), line => line.file)].flatMap(
			([file, lines]) => fileItems(fn, file, lines)));
	byId("with-source").parentNode.hidden = !fn.lineOf.size;
	showOrHideSource();
}

function showOrHideSource() {
	sourcePane.box.hidden = !place.fn.lineOf.size || !byId("with-source").checked;
}

function scrollToScope() {
	const { fn, scope } = place;
	listingPane.scrollTo(firstWhere(listingPane.items, item => item.address >= scope.begin));
	const own = fn.listing.filter(inst => inst.sourceLine && isWithin(fn, scope, inst));
	if (own.length)
		sourcePane.reveal(slowestOf(own).sourceLine);
}

function showPickInPanes() {
	const { fn, picked } = place;
	const { causes, awaited } = relatedTo(fn, picked);
	const line = picked?.sourceLine;
	listingPane.classesOf = item => ({
		"picked": item === picked, "cause": causes.includes(item), "awaited": item === awaited,
		"same-line": line && item.sourceLine === line,
	});
	sourcePane.classesOf = item => ({ picked: item === line });
	if (picked)
		listingPane.reveal(picked);
	if (line)
		sourcePane.reveal(line);
	listingPane.draw();
	sourcePane.draw();
}

function details(inst, isOnTimeline) {
	const awaited = instAt(place.fn, inst.waits_for);
	const target = branchTarget(inst);
	return [
		element("div", "", element("b", "", `${hex(inst.address)} ${inst.instruction}`),
			`${lineSuffix(inst)}: ${plural(inst.cycles, "cycle")}`,
			inst.measured && `; ${describeMeasured(inst.measured)}`,
			target !== undefined && ["; branches to ", link(target)],
			!isOnTimeline && ". It is off the timed path, so not on the timeline."),
		inst.marks.map(mark => [element("div", "", markTitle(mark)), causeAndCure(mark)]),
		inst.stall > 0 && element("div", "",
			element("b", "warning", "stall"), ` of ${plural(inst.stall, "cycle")} (${inst.reason})`,
			awaited && [": waits for ", mention(awaited)]),
	];
}

function showDetails(isOnTimeline) {
	byId("detail").replaceChildren(place.picked
		? element("div", "", details(place.picked, isOnTimeline))
		: element("div", "faint", "Pick an instruction with a click, or with the arrow keys in the " +
			"listing. Enter follows its cause, its wait or its branch, and / searches."));
}

// The item that a key leads to among `items`, from `current` or else from the first in sight.
function itemAfterKey(key, pane, items, current) {
	const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -pane.pageRows(), PageDown: pane.pageRows(),
		Home: -Infinity, End: Infinity, Enter: 0 }[key];
	if (step === undefined)
		return undefined;
	if (!current && Number.isFinite(step))
		return pane.firstInSight().find(item => item.instruction || item.insts) ?? items[0];
	return items[Math.max(0, Math.min(items.indexOf(current) + step, items.length - 1))];
}

function onPaneKey(event, instAfterKey) {
	const next = !event.altKey && !event.ctrlKey && !event.metaKey && instAfterKey(event.key);
	if (!next)
		return;
	event.preventDefault();
	pick(next, event.key === "Enter" ? "jump" : event.repeat ? "glide" : "step");
}

function instLinkedFrom(inst) {
	const { causes, awaited } = relatedTo(place.fn, inst);
	return causes[0] ?? instAt(place.fn, branchTarget(inst)) ?? awaited;
}

function listenToPanes() {
	listingPane.box.onkeydown = event => onPaneKey(event, key => key === "Enter" && place.picked
		? instLinkedFrom(place.picked)
		: itemAfterKey(key, listingPane, place.fn.listing, place.picked));
	sourcePane.box.onkeydown = event => onPaneKey(event, key => {
		const line = itemAfterKey(key, sourcePane, sourcePane.items.filter(item => item.insts),
			place.picked?.sourceLine);
		return line && instOfLine(line);
	});
	listingPane.box.onkeyup = sourcePane.box.onkeyup = () =>
		place.picked && history.replaceState(null, "", fragmentOf(place));
	byId("with-source").onchange = () => {
		showOrHideSource();
		showPickInPanes();
	};
}

