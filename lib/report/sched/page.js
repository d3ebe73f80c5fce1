// Shows the data blocks before it. Text from them reaches the page only through textContent.
"use strict";

const UNITS = ["mai", "valu", "trans", "salu", "lds", "vmem"];
const ROW_HEIGHT = 18; // as in the style sheet
const LANE_HEIGHT = 20;
const AXIS_HEIGHT = 34; // the scale and the markers
const MARGIN = 52; // for the names of the lanes
const LISTED = 200; // entries in one section of the summary

const byId = id => document.getElementById(id);
const hex = address => "0x" + address.toString(16);
const blocks = kind => [...document.querySelectorAll("script." + kind)].map(
	block => JSON.parse(block.textContent));

function element(tag, className, ...children) {
	const made = document.createElement(tag);
	made.className = className;
	made.append(...children);
	return made;
}

// The first index whose item passes `test`, which all later items pass too.
function firstWhere(items, test) {
	let low = 0;
	for (let high = items.length; low < high;) {
		const middle = (low + high) >> 1;
		if (test(items[middle]))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const functions = blocks("function");
const view = {
	fn: null, scope: null, picked: null,
	rows: [], // of the listing: instructions, and headings between them
	slots: [], // of the timeline: the scope's instructions in the order that they run
	slotOf: new Map(), lanes: [], from: 0, span: 1,
};

const instAt = address =>
	view.fn.listing[firstWhere(view.fn.listing, inst => inst.address >= address)];
const loopName = loop => `loop ${hex(loop.begin)}-${hex(loop.end)}, depth ${loop.depth}`;
const classNames = item => item.classes.join("|") || "nothing";

function describeBarrier(barrier) {
	const details = {
		sched_barrier: () => `: ${classNames(barrier)} may cross` +
			(barrier.cost ? `; costs about ${barrier.cost} cycles` : ""),
		sched_group_barrier: () =>
			`: ${barrier.size} of ${classNames(barrier)}, SyncID ${barrier.sync_id}`,
		iglp_opt: () => `: ${barrier.strategy}`,
		wave_barrier: () => "",
	};
	return `${barrier.kind}, line ${barrier.line}${details[barrier.kind]()}`;
}

function describePipeline({ groups, sync_id, verdict, unmet }) {
	const name = `pipeline of ${groups} groups, SyncID ${sync_id}: `;
	if (!unmet)
		return name + "consistent with the request";
	return name + (verdict === "departs" ? "departs" : "too few instructions") +
		` at group ${unmet.group} (line ${unmet.line}), which asks for ${unmet.size} of ` +
		`${classNames(unmet)} and gets ${unmet.found}`;
}

function describeStall(inst) {
	const cause = inst.waits_for === undefined ? "" : `, waits for ${hex(inst.waits_for)}`;
	return inst.reason + cause;
}

function showDetail(inst) {
	const stall = inst.stall ? `, ${inst.stall} of them stalled (${describeStall(inst)})` : "";
	const marks = inst.marks.map(mark => `; ${mark.message}`).join("");
	byId("detail").textContent =
		`${hex(inst.address)} ${inst.instruction}: ${inst.cycles} cycles${stall}${marks}`;
}

// The listing. Only the rows in sight exist, so its length does not matter.

function buildRows(fn) {
	for (const inst of fn.listing)
		Object.assign(inst, { marks: [], headings: [], fenced: inst.kind === "barrier" });
	const head = (address, className, text) =>
		instAt(address)?.headings.push({ className, text });
	for (const loop of fn.loops)
		head(loop.begin, "note", `${loopName(loop)}: ${loop.cycles} cycles`);
	for (const barrier of fn.barriers) {
		head(barrier.address, "barrier", describeBarrier(barrier));
		if (barrier.kind !== "sched_group_barrier" && instAt(barrier.address))
			instAt(barrier.address).fenced = true;
	}
	for (const region of fn.regions)
		head(region.begin, "faint", `region: ${region.cycles} cycles, bound by ${region.bound}` +
			(region.off_path ? "; off the timed path" : ""));
	for (const mark of [...fn.findings, ...fn.advice])
		instAt(mark.address).marks.push(mark);

	view.rows = [];
	for (const inst of fn.listing) {
		inst.headings.forEach(heading => view.rows.push(heading));
		inst.row = view.rows.push(inst) - 1;
	}
	byId("rows").style.height = view.rows.length * ROW_HEIGHT + "px";
}

function instructionRow(inst) {
	const code = element("span", "code", inst.instruction);
	if (inst.unit)
		code.style.setProperty("--key", `var(--${inst.unit})`);
	const row = element("div", "row", element("span", "number faint", inst.address.toString(16)),
		element("span", "number", inst.cycles), element("span", "number warning", inst.stall ?? ""),
		code);
	for (const mark of inst.marks)
		row.append(element("span", mark.severity ?? "note", `\u25c6 ${mark.rule}`));
	if (inst.waits_for !== undefined)
		row.append(element("span", "warning", describeStall(inst)));
	row.classList.toggle("picked", inst === view.picked);
	row.classList.toggle("cause", inst.address === view.picked?.waits_for);
	row.classList.toggle("off-path", Boolean(inst.off_path));
	row.onclick = () => pick(inst);
	return row;
}

function drawListing() {
	const { scrollTop, clientHeight } = byId("listing");
	const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 10);
	const shown = view.rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 20);
	byId("rows").replaceChildren(...shown.map((item, i) => {
		const row = item.instruction ? instructionRow(item)
			: element("div", "row " + item.className, "  ; " + item.text);
		row.style.top = (first + i) * ROW_HEIGHT + "px";
		return row;
	}));
}

function scrollToRow(inst, always) {
	const listing = byId("listing");
	const top = (inst.row - (always ? inst.headings.length : 0)) * ROW_HEIGHT;
	if (always)
		listing.scrollTop = top;
	else if (top < listing.scrollTop || top > listing.scrollTop + listing.clientHeight - 3 * ROW_HEIGHT)
		listing.scrollTop = top - listing.clientHeight / 3;
}

// The timeline.

function buildSlots() {
	const { listing, loops } = view.fn;
	const unitFree = {};
	const legs = [...view.scope.route].reverse();
	let time = 0;
	view.slots = [];
	while (legs.length) {
		const leg = legs.pop();
		if (leg.loop !== undefined) {
			time += loops[leg.loop].entry_stall;
			[...loops[leg.loop].route].reverse().forEach(inner => legs.push(inner));
			continue;
		}
		const first = firstWhere(listing, inst => inst.address >= leg.begin);
		for (let i = first; i < listing.length && listing[i].address < leg.end; i++) {
			const inst = listing[i];
			const slot = { inst, start: time, end: time + inst.cycles };
			slot.issued = slot.end - inst.issue;
			slot.served = Math.max(slot.issued, unitFree[inst.unit] ?? 0);
			unitFree[inst.unit] = slot.served + (inst.busy ?? 0);
			view.slots.push(slot);
			time = slot.end;
		}
	}
	view.slotOf = new Map(view.slots.map(slot => [slot.inst, slot]));
	view.lanes = ["wave", ...UNITS.filter(unit => unit in view.scope.busy_percent)];
}

const plotWidth = () => Math.max(1, byId("timeline").clientWidth - MARGIN - 12);
const xOf = time => MARGIN + (time - view.from) * view.scale;
const timeAt = x => view.from + (x - MARGIN) / view.scale;
const laneTop = lane => AXIS_HEIGHT + view.lanes.indexOf(lane) * LANE_HEIGHT;

function drawAxes(pen, colour, width) {
	const rough = 80 / view.scale;
	const decade = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
	const step = decade * [1, 2, 5, 10].find(factor => decade * factor >= rough);
	for (let time = Math.ceil(view.from / step) * step; xOf(time) < width; time += step) {
		pen.fillStyle = colour("faint");
		pen.fillText(time, xOf(time) + 3, 14);
		pen.fillRect(xOf(time), 6, 1, 10);
	}
	for (const lane of view.lanes) {
		pen.fillStyle = colour("panel");
		pen.fillRect(MARGIN, laneTop(lane), width, LANE_HEIGHT - 3);
		pen.fillStyle = colour("ink");
		pen.fillText(lane, 12, laneTop(lane) + 12);
	}
}

function drawWork(pen, colour) {
	// Bars keep their true width, so that many thin ones blend into a shade of their density.
	const bar = (lane, name, from, to) => {
		if (to <= from || to < view.from || from > view.from + view.span)
			return;
		const width = (to - from) * view.scale;
		pen.fillStyle = colour(name);
		pen.fillRect(xOf(from), laneTop(lane), width > 5 ? width - 1 : width, LANE_HEIGHT - 3);
	};
	let previousEnd = 0;
	for (const { inst, start, issued, served, end } of view.slots) {
		const stalled = start + (inst.stall ?? 0);
		bar("wave", "stall", previousEnd, stalled);
		bar("wave", "others", stalled, issued);
		bar("wave", "issue", issued, end);
		if (inst.unit)
			bar(inst.unit, inst.unit, served, served + inst.busy);
		previousEnd = end;
	}
}

function drawMarkers(pen, colour, height) {
	const column = (inst, name) => {
		const slot = view.slotOf.get(inst);
		if (!slot)
			return;
		pen.strokeStyle = colour(name);
		pen.strokeRect(xOf(slot.start) - 1, AXIS_HEIGHT - 2, inst.cycles * view.scale + 2,
			height - AXIS_HEIGHT);
	};
	for (const { inst, start } of view.slots) {
		if (inst.fenced) {
			pen.fillStyle = colour("barrier");
			pen.fillRect(xOf(start), 18, 1.5, height);
		}
	}
	for (const severity of ["note", "warning", "error"]) {
		pen.fillStyle = colour(severity);
		for (const { inst, start } of view.slots)
			if (inst.marks.some(mark => (mark.severity ?? "note") === severity))
				pen.fillText("\u25c6", xOf(start) - 1, AXIS_HEIGHT - 5);
	}
	pen.lineWidth = 1.5;
	if (view.picked?.waits_for !== undefined)
		column(instAt(view.picked.waits_for), "warning");
	column(view.picked, "ink");
}

function drawTimeline() {
	const canvas = byId("timeline");
	const height = AXIS_HEIGHT + view.lanes.length * LANE_HEIGHT + 2;
	canvas.style.height = height + "px";
	canvas.width = canvas.clientWidth * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	view.scale = plotWidth() / view.span;

	const style = getComputedStyle(canvas);
	const colours = {};
	const colour = name => colours[name] ??= style.getPropertyValue("--" + name);
	const pen = canvas.getContext("2d");
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "11px system-ui, sans-serif";
	drawAxes(pen, colour, canvas.clientWidth);
	pen.rect(MARGIN - 2, 0, canvas.clientWidth, height);
	pen.clip();
	drawWork(pen, colour);
	drawMarkers(pen, colour, height);
}

function showSpan(from, span) {
	const total = Math.max(1, view.scope.cycles);
	view.span = Math.min(total, Math.max(span, 16));
	view.from = Math.max(0, Math.min(from, total - view.span));
	drawTimeline();
}

function zoom(factor, around = view.slotOf.get(view.picked)?.start ?? view.from + view.span / 2) {
	const span = Math.max(view.span * factor, 16);
	showSpan(around - (around - view.from) * span / view.span, span);
}

// In a unit's lane, the instruction that keeps it busy; elsewhere, the one that the wave is at.
function slotUnder({ offsetX, offsetY }) {
	const time = timeAt(offsetX);
	const lane = view.lanes[Math.floor((offsetY - AXIS_HEIGHT) / LANE_HEIGHT)];
	return view.slots.find(({ inst, served }) =>
		lane && inst.unit === lane && served <= time && time < served + inst.busy) ??
		view.slots[firstWhere(view.slots, slot => slot.end > time)];
}

function pick(inst) {
	view.picked = inst;
	showDetail(inst);
	scrollToRow(inst, false);
	drawListing();
	const slot = view.slotOf.get(inst);
	const hidden = slot && (slot.end < view.from || slot.start > view.from + view.span);
	showSpan(hidden ? slot.start - view.span / 2 : view.from, view.span);
}

// The summary.

function section(title, items, render) {
	const more = items.length > LISTED ? [element("p", "faint",
		`and ${items.length - LISTED} more, which the listing shows`)] : [];
	const list = element("div", "entries", ...items.slice(0, LISTED).map(render), ...more);
	return items.length ? [element("h2", "", title), list] : [];
}

function link(address, ...children) {
	const button = element("button", "", ...children);
	button.onclick = () => pick(instAt(address) ?? view.fn.listing.at(-1));
	return button;
}

function meter([unit, percent]) {
	const bar = element("div", "bar");
	bar.style.setProperty("--key", `var(--${unit})`);
	bar.style.setProperty("--fill", percent + "%");
	return element("div", "meter", element("span", "", unit), bar, element("span", "", percent + "%"));
}

function drawSummary() {
	const { fn, scope } = view;
	const within = address => scope.begin <= address && address < scope.end || scope === fn;
	const here = items => items.filter(item => within(item.address ?? item.begin));
	const mix = Object.entries(scope.mix).map(([kind, count]) => `${count} ${kind}`).join(", ");
	const { compared_with, ...model } = fn.model;
	const notes = [
		compared_with ? `Compared with ${compared_with}.` : "Not compared with hardware.",
		`Assumed latencies: VMEM ${model.vmem_latency}, LDS ${model.lds_latency}, ` +
		`SMEM ${model.smem_latency}, barrier ${model.barrier_latency}.`,
		fn.barriers_recorded ? "" : "Scheduling barriers are not recorded in a binary.",
		fn.leaves_out_calls ? "The time in called functions is left out." : "",
	];
	byId("summary").replaceChildren(
		...section(`Hazards in the function: ${fn.findings.length}`, fn.findings, finding => link(finding.address,
			element("b", finding.severity, `${finding.severity}[${finding.rule}] `),
			`${hex(finding.address)}: ${finding.message}`)),
		...section("Units busy, all waves", Object.entries(scope.busy_percent), meter),
		...section("Mix", [mix], text => element("p", "", text)),
		...section("Worst stalls", scope.stalls, stall => link(stall.address,
			element("b", "", `${stall.cycles} cycles `), `at ${stall.instruction}`,
			element("div", "faint", stall.reason +
				(stall.waits_for ? `: ${stall.waits_for.instruction}` : "")))),
		...section("Pipelines", here(fn.pipelines), pipeline =>
			link(pipeline.unmet?.instead?.address ?? pipeline.begin, describePipeline(pipeline))),
		...section("Barriers", here(fn.barriers).filter(({ kind }) => kind !== "sched_group_barrier"),
			barrier => link(barrier.address, describeBarrier(barrier))),
		...section("Advice", here(fn.advice), advice => link(advice.address,
			element("b", "note", advice.rule + " "), advice.message,
			element("div", "faint", `${advice.cycles} cycles at stake: ${advice.help}`))),
		...section("Model", [notes.join(" ")], text => element("p", "faint", text)));
}

function showScope() {
	const { fn } = view;
	const scope = view.scope = fn.loops[byId("scope").value] ?? fn;
	const alone = fn.waves_per_simd > 1 ? ` (${scope.cycles_alone} alone)` : "";
	byId("headline").textContent = `${scope.cycles} cycles ` +
		`${scope === fn ? "a pass" : "an iteration"}${alone}, bound by ${scope.bound}` +
		(scope.mix.mai || scope.mix.wmma ? `; matrix pipe ${scope.matrix_percent}% busy` : "");
	buildSlots();
	drawSummary();
	showSpan(0, Infinity);
	scrollToRow(instAt(scope.begin), true);
	drawListing();
}

// The loop that most likely matters: of those with no loop in them, the longest.
function hottestLoop(loops) {
	let hottest = -1;
	loops.forEach((loop, i) => {
		const innermost = loop.route.every(leg => leg.loop === undefined);
		if (innermost && (hottest < 0 || loop.cycles > loops[hottest].cycles))
			hottest = i;
	});
	return hottest;
}

function showFunction() {
	const fn = view.fn = functions[byId("function").value];
	view.picked = null;
	document.title = `${fn.name} - wavelint sched`;
	byId("about").textContent = [fn.path, fn.member, fn.target,
		`${fn.waves_per_simd} wave${fn.waves_per_simd > 1 ? "s" : ""} per SIMD`].filter(Boolean).join(", ");
	byId("scope").replaceChildren(new Option("whole function", -1));
	fn.loops.forEach((loop, i) => byId("scope").add(new Option(`${loopName(loop)}: ${loop.cycles} cycles`, i)));
	byId("scope").value = hottestLoop(fn.loops);
	buildRows(fn);
	showScope();
}

function listenToTimeline() {
	const canvas = byId("timeline");
	let drag = null;
	canvas.onpointerdown = event => {
		drag = { x: event.offsetX, from: view.from, moved: false };
	};
	canvas.onpointermove = event => {
		if (drag && event.buttons && (drag.moved ||= Math.abs(event.offsetX - drag.x) > 3))
			showSpan(drag.from - (event.offsetX - drag.x) / view.scale, view.span);
		else
			showDetail((slotUnder(event) ?? view.slots.at(-1)).inst);
	};
	canvas.onclick = event => {
		if (!drag?.moved)
			pick((slotUnder(event) ?? view.slots.at(-1)).inst);
		drag = null;
	};
	canvas.addEventListener("wheel", event => {
		event.preventDefault();
		zoom(1.25 ** Math.sign(event.deltaY), timeAt(event.offsetX));
	}, { passive: false });
	byId("zoom-in").onclick = () => zoom(0.5);
	byId("zoom-out").onclick = () => zoom(2);
	byId("zoom-fit").onclick = () => showSpan(0, Infinity);
}

function listenToListing() {
	byId("listing").onscroll = drawListing;
	byId("listing").onkeydown = event => {
		const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
		const next = step && view.picked && view.fn.listing[view.fn.listing.indexOf(view.picked) + step];
		if (next) {
			event.preventDefault();
			pick(next);
		}
	};
}

for (const problem of blocks("problem")) {
	const place = [problem.path, problem.member, problem.function].filter(Boolean).join(", ");
	byId("problems").append(element("li", "", `Not timed in full: ${place}: ${problem.message}`));
	byId("problems").hidden = false;
}
if (functions.length) {
	functions.forEach((fn, i) => byId("function").add(new Option(`${fn.name} (${fn.target})`, i)));
	byId("function").onchange = showFunction;
	byId("scope").onchange = showScope;
	window.onresize = () => {
		drawTimeline();
		drawListing();
	};
	listenToTimeline();
	listenToListing();
	showFunction();
}
