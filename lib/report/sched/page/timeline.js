// The timeline: a lane for each wave of the SIMD, one for a trace, and one for each unit.

const UNITS = ["mai", "valu", "trans", "salu", "lds", "vmem"];
const AXIS_HEIGHT = 34; // the scale and the diamonds
const DIAMOND_Y = 25;
const DIAMOND_RADIUS = 6;
const MARGIN = 92; // for the names of the lanes
const SHORTEST_SPAN = 16; // cycles
const SEVERITIES = ["note", "warning", "error"];

const canvas = byId("timeline");
const timeline = {
	lanes: [], diamonds: [], innerLoops: [],
	slotOf: new Map(), // where an instruction first stands, in the first wave that runs it
	cycles: 1, from: 0, span: 1, scale: 1,
};

function buildLanes(fn, scope) {
	const waves = waveSlots(fn, scope);
	const hasGroups = waves.some(wave => wave.workgroup !== waves[0].workgroup);
	const height = waves.length > 8 ? 11 : waves.length > 4 ? 14 : 18;
	const lanes = waves.map(({ workgroup, wave, slots }) =>
		({ name: `${hasGroups ? `wg ${workgroup} ` : ""}wave ${wave}`, slots, height }));
	const measured = measuredSlots(fn, scope);
	const byUnit = groupBy(waves.flatMap(wave => wave.slots), slot => slot.inst.unit);
	if (measured.length)
		lanes.push({ name: "measured", slots: measured, height: 18, isMeasured: true });
	for (const unit of UNITS.filter(unit => byUnit.has(unit)))
		lanes.push({ name: unit, unit, slots: byUnit.get(unit), height: 14 });
	lanes.reduce((top, lane) => (lane.top = top) + lane.height, AXIS_HEIGHT);
	return lanes;
}

function buildTimeline() {
	const { fn, scope } = place;
	const lanes = buildLanes(fn, scope);
	const slotOf = new Map();
	for (const slot of lanes.filter(lane => !lane.unit && !lane.isMeasured).flatMap(lane => lane.slots))
		if (!(slotOf.get(slot.inst)?.end > 0))
			slotOf.set(slot.inst, slot);
	const diamonds = [...slotOf.values()].filter(slot => slot.inst.marks.length).map(slot => ({
		slot, rank: Math.max(...slot.inst.marks.map(mark => SEVERITIES.indexOf(severityOf(mark)))),
	})).sort((a, b) => a.rank - b.rank);
	const innerLoops = scope.route.filter((leg, i) => scope.route[i - 1]?.loop !== undefined).map(
		leg => slotOf.get(instAt(fn, leg.begin))).filter(Boolean);
	// An iteration is cut off where the first wave begins the next, whatever the others are at.
	for (const lane of lanes)
		lane.end = scope === fn || lane.isMeasured ? Infinity : scope.timeline.cycles;
	const cycles = Math.max(1, ...lanes.map(lane => Math.min(lane.end, lane.slots.at(-1)?.end ?? 0)));
	Object.assign(timeline, { lanes, slotOf, diamonds, innerLoops, cycles, from: 0, span: cycles });
	byId("loop-key").hidden = !innerLoops.length;
	describePointed();
}

const xOf = time => MARGIN + (time - timeline.from) * timeline.scale;
const timeAt = x => timeline.from + (x - MARGIN) / timeline.scale;
const diamondX = ({ slot }) => xOf(Math.max(0, slot.start));

function drawAxes(pen, colour) {
	const rough = 80 / timeline.scale;
	const decade = 10 ** Math.max(0, Math.floor(Math.log10(rough)));
	const step = decade * [1, 2, 5, 10].find(factor => decade * factor >= rough);
	pen.fillStyle = colour("faint");
	pen.fillText("cycles", 12, 10);
	for (let time = Math.ceil(timeline.from / step) * step; xOf(time) < canvas.clientWidth; time += step) {
		pen.fillText(time, xOf(time) + 3, 10);
		pen.fillRect(xOf(time), 4, 1, 11);
	}
	for (const { name, top, height } of timeline.lanes) {
		pen.fillStyle = colour("panel");
		pen.fillRect(MARGIN, top, canvas.clientWidth, height - 2);
		pen.fillStyle = colour("ink");
		pen.fillText(name, 12, top + height / 2, MARGIN - 20);
	}
}

const extentOf = (lane, slot) =>
	(lane.unit ? [slot.served, slot.served + slot.inst.busy] : [slot.start, slot.end]).map(
		time => Math.max(0, Math.min(time, lane.end)));

function drawLane(pen, colour, lane) {
	// Bars keep their true width, so that many thin ones blend into a shade of their density.
	const bar = (name, from, end) => {
		const to = Math.min(end, lane.end);
		if (to <= from || to < timeline.from || from > timeline.from + timeline.span)
			return;
		const left = xOf(Math.max(from, timeline.from));
		const width = xOf(to) - left;
		pen.fillStyle = colour(name);
		pen.fillRect(left, lane.top, width > 5 ? width - 1 : width, lane.height - 2);
	};
	for (const slot of lane.slots) {
		if (lane.unit) {
			bar(lane.unit, ...extentOf(lane, slot));
			continue;
		}
		bar("stall", slot.start, slot.start + slot.stall);
		bar("others", slot.start + slot.stall, slot.issued);
		bar("issue", slot.issued, slot.end);
	}
	pen.fillStyle = colour("barrier");
	for (const slot of lane.slots)
		if (!lane.unit && slot.inst.fenced)
			pen.fillRect(xOf(slot.start) - 1, lane.top - 1, 2, lane.height);
}

function drawOutlines(pen, colour) {
	const { causes, awaited } = relatedTo(place.fn, place.picked);
	const names = new Map([[awaited, "warning"], ...causes.map(cause => [cause, "error"]),
		[place.picked, "ink"]]);
	pen.lineWidth = 2;
	for (const lane of timeline.lanes) {
		for (const slot of lane.slots.filter(slot => names.has(slot.inst))) {
			const [from, to] = extentOf(lane, slot);
			pen.strokeStyle = colour(names.get(slot.inst));
			pen.strokeRect(xOf(from) - 1, lane.top - 1, (to - from) * timeline.scale + 2, lane.height);
		}
	}
}

function drawMarkers(pen, colour, height) {
	pen.fillStyle = colour("note");
	for (const slot of timeline.innerLoops)
		pen.fillRect(xOf(slot.start) - 1, AXIS_HEIGHT - 4, 2, height);
	for (const diamond of timeline.diamonds) {
		const x = diamondX(diamond);
		pen.fillStyle = colour(SEVERITIES[diamond.rank]);
		pen.beginPath();
		for (const [right, down] of [[-1, 0], [0, -1], [1, 0], [0, 1]])
			pen.lineTo(x + right * DIAMOND_RADIUS, DIAMOND_Y + down * DIAMOND_RADIUS);
		pen.fill();
	}
}

function drawTimeline() {
	const height = timeline.lanes.reduce((sum, lane) => sum + lane.height, AXIS_HEIGHT + 2);
	canvas.style.height = height + "px";
	canvas.width = canvas.clientWidth * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	timeline.scale = Math.max(1, canvas.clientWidth - MARGIN - 12) / timeline.span;

	const style = getComputedStyle(canvas);
	const colours = {};
	const colour = name => colours[name] ??= style.getPropertyValue("--" + name);
	const pen = canvas.getContext("2d");
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "11px system-ui, sans-serif";
	pen.textBaseline = "middle";
	drawAxes(pen, colour);
	pen.rect(MARGIN - DIAMOND_RADIUS, 0, canvas.clientWidth, height);
	pen.clip();
	timeline.lanes.forEach(lane => drawLane(pen, colour, lane));
	drawMarkers(pen, colour, height);
	drawOutlines(pen, colour);
}

function showSpan(from, span) {
	timeline.span = Math.min(timeline.cycles, Math.max(span, SHORTEST_SPAN));
	timeline.from = Math.max(0, Math.min(from, timeline.cycles - timeline.span));
	drawTimeline();
}

// Of the picked instruction's places in the lanes, one that is in sight.
function pickedSlotInSight() {
	const { from, span, lanes } = timeline;
	return lanes.flatMap(lane => lane.slots.filter(slot => slot.inst === place.picked)).find(
		slot => slot.end >= from && slot.start <= from + span);
}

function showPickOnTimeline() {
	const slot = timeline.slotOf.get(place.picked);
	showSpan(slot && !pickedSlotInSight() ? slot.start - timeline.span / 2 : timeline.from,
		timeline.span);
}

function zoom(factor, around = pickedSlotInSight()?.start ?? timeline.from + timeline.span / 2) {
	const span = Math.max(timeline.span * factor, SHORTEST_SPAN);
	showSpan(around - (around - timeline.from) * span / timeline.span, span);
}

// Where diamonds overlap, the most severe is on top. A near miss counts for the nearest.
function diamondAt(x) {
	const distance = diamond => Math.abs(diamondX(diamond) - x);
	const rank = diamond => distance(diamond) <= DIAMOND_RADIUS ? diamond.rank : -1;
	return timeline.diamonds.filter(diamond => distance(diamond) <= 2 * DIAMOND_RADIUS).sort(
		(a, b) => rank(b) - rank(a) || distance(a) - distance(b))[0];
}

// In a unit's lane, the instruction that keeps it busy; in a wave's, the one that the wave is at.
function slotUnder({ offsetX, offsetY }) {
	if (offsetY < AXIS_HEIGHT)
		return { slot: diamondAt(offsetX)?.slot };
	const lane = timeline.lanes.find(({ top, height }) => offsetY < top + height);
	const time = timeAt(offsetX);
	const slot = offsetX >= MARGIN && lane?.slots.find(slot => {
		const [from, to] = extentOf(lane, slot);
		return from <= time && time < to;
	});
	return { lane, slot };
}

function describeSlot(lane, { inst, stall, others, reason }) {
	if (!lane)
		return inst.marks.map(mark => mark.rule).join(", ");
	if (lane.isMeasured)
		return `${describeMeasured(inst.measured)}, estimated ${inst.cycles}`;
	if (lane.unit)
		return `keeps ${lane.unit} busy for ${inst.busy}`;
	return [lane.name, stall && `stalled for ${stall} (${reason})`,
		others && `${others} behind other waves`].filter(Boolean).join(", ");
}

function describePointed({ lane, slot } = {}) {
	byId("pointed").textContent = slot
		? `${hex(slot.inst.address)} ${slot.inst.instruction.split(" ")[0]}: ${describeSlot(lane, slot)}`
		: "Scroll to zoom, drag to move, click to pick. Diamonds are hazards and advice.";
}

function listenToPointer() {
	let drag = null;
	canvas.onpointerdown = event => {
		drag = { x: event.offsetX, from: timeline.from, moved: false };
	};
	canvas.onpointermove = event => {
		if (drag && event.buttons && (drag.moved ||= Math.abs(event.offsetX - drag.x) > 3))
			showSpan(drag.from - (event.offsetX - drag.x) / timeline.scale, timeline.span);
		else
			describePointed(slotUnder(event));
	};
	canvas.onpointerleave = () => describePointed();
	canvas.onclick = event => {
		const { slot } = slotUnder(event);
		// A wave may run another loop meanwhile, which is no reason to leave this one.
		if (slot && !drag?.moved)
			go({ ...place, picked: slot.inst }, "step");
		drag = null;
	};
	canvas.addEventListener("wheel", event => {
		event.preventDefault();
		zoom(1.25 ** Math.sign(event.deltaY), timeAt(event.offsetX));
	}, { passive: false });
}

function listenToTimeline() {
	const move = share => showSpan(timeline.from + share * timeline.span, timeline.span);
	const zoomIn = byId("zoom-in").onclick = () => zoom(0.5);
	const zoomOut = byId("zoom-out").onclick = () => zoom(2);
	const fit = byId("zoom-fit").onclick = () => showSpan(0, Infinity);
	const actions = { "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fit,
		"ArrowLeft": () => move(-0.25), "ArrowRight": () => move(0.25) };
	canvas.onkeydown = event => {
		if (!event.altKey && !event.ctrlKey && !event.metaKey)
			actions[event.key]?.();
	};
	listenToPointer();
	addEventListener("resize", drawTimeline);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawTimeline);
}

