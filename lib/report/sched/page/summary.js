// The figures of the chosen loop, and the lists beside the listing.

const HEAVIEST_LINES = 5;

function section(id, title, items, render) {
	if (!items.length)
		return element("div", "");
	const list = element("div", "entries");
	for (const item of items)
		list.append(element("div", "entry", render(item)));
	return Object.assign(element("section", "", element("h2", "", title), list), { id });
}

const entryLink = (address, ...children) =>
	link(address, element("span", "address", hex(address)), " ", children);

function meter([unit, percent]) {
	const bar = element("div", "bar");
	bar.style.setProperty("--key", `var(--${unit})`);
	bar.style.setProperty("--fill", percent + "%");
	return element("div", "meter", element("span", "", unit), bar, element("span", "", percent + "%"));
}

const markEntry = mark => [entryLink(mark.address, markTitle(mark), lineSuffix(mark.source ?? mark)),
	element("div", "faint", causeAndCure(mark))];

const stallEntry = stall => [
	entryLink(stall.address, element("b", "", plural(stall.cycles, "cycle")),
		` at ${stall.instruction}${lineSuffix(stall)}`),
	element("div", "faint", stall.reason, stall.waits_for && [": waits for ", mention(stall.waits_for)]),
];

const differenceEntry = inst => [entryLink(inst.address, inst.instruction, lineSuffix(inst)),
	element("div", "faint", `${describeMeasured(inst.measured)}, estimated ${inst.cycles}`)];

// By their cycles on the timed path of the scope, whatever they cost elsewhere.
function heaviestLines(fn, scope) {
	const timed = fn.listing.filter(inst => inst.sourceLine && !inst.off_path && isWithin(fn, scope, inst));
	return [...groupBy(timed, inst => inst.sourceLine).values()].map(insts => ({
		slowest: slowestOf(insts), cycles: insts.reduce((sum, inst) => sum + inst.cycles, 0),
	})).sort((a, b) => b.cycles - a.cycles).slice(0, HEAVIEST_LINES);
}

const lineEntry = ({ slowest, cycles }) => link(slowest.address,
	element("span", "address", lineName(slowest)), " ", element("b", "", plural(cycles, "cycle")));

function workNotes(scope) {
	return [
		Object.entries(scope.mix).map(([kind, count]) => `${count} ${kind}`).join(", "),
		`${scope.matrix_flops} matrix FLOPs, ${scope.global_bytes} global and ` +
			`${scope.lds_bytes} LDS bytes`,
	];
}

function modelNotes(fn) {
	const { model } = fn;
	return [
		model.compared_with ? `Compared with ${model.compared_with}.` : "Not compared with hardware.",
		`Assumed latencies: VMEM ${model.vmem_latency}, LDS ${model.lds_latency}, ` +
			`SMEM ${model.smem_latency}, barrier ${model.barrier_latency}.`,
		!fn.barriers_recorded && "Scheduling barriers are not recorded in a binary.",
		fn.leaves_out_calls && "The time in called functions is left out.",
		!fn.lineOf.size && (fn.lines
			? "The code has no source lines: build it with -gline-tables-only."
			: "Source lines were not read: add --by-line or --kernel."),
	].filter(Boolean);
}

// The list is the function's, so it keeps its place while its links lead from loop to loop.
function drawHazards() {
	const { findings, waived } = place.fn;
	const title = `Hazards in the function: ${findings.length}` + (waived ? ` (and ${waived} waived)` : "");
	byId("of-function").replaceChildren(waived && !findings.length ? element("h2", "", title)
		: section("hazards", title, findings, markEntry));
}

function drawSummary() {
	const { fn, scope } = place;
	const here = items => items.filter(item => isWithin(fn, scope, item));
	const elsewhere = fn.advice.filter(advice => !isWithin(fn, scope, advice));
	byId("of-scope").replaceChildren(
		section("differences", "Furthest from the trace", here(fn.trace_differences ?? []),
			differenceEntry),
		section("units", "Units busy, all waves", Object.entries(scope.busy_percent), meter),
		section("stalls", "Worst stalls", scope.stalls, stallEntry),
		section("advice", "Advice", here(fn.advice), markEntry),
		section("lines", "Heaviest lines" + (scope === fn ? "" : " in this loop"),
			heaviestLines(fn, scope), lineEntry),
		section("work", "One wave's work", workNotes(scope), text => text),
		section("pipelines", "Pipelines", here(fn.pipelines), pipeline =>
			entryLink(pipeline.unmet?.instead?.address ?? pipeline.begin, describePipeline(pipeline))),
		section("barriers", "Barriers",
			here(fn.barriers).filter(({ kind }) => kind !== "sched_group_barrier"),
			barrier => entryLink(barrier.address, describeBarrier(barrier))),
		section("other-advice", "Advice outside this loop", elsewhere, markEntry),
		section("model", "Model", modelNotes(fn), text => element("span", "faint", text)));
}

function drawHeadline() {
	const { fn, scope } = place;
	const beside = [
		fn.waves_per_simd > 1 && `${scope.cycles_alone} alone`,
		scope.measured_cycles && `measured ${Math.round(scope.measured_cycles)}`,
	].filter(Boolean).join(", ");
	byId("headline").textContent = `${scope.cycles} cycles ` +
		`${scope === fn ? "a pass" : "an iteration"}${beside && ` (${beside})`}, bound by ${scope.bound}` +
		(scope.matrix_flops ? `; ${Math.round(scope.flops_per_cycle)} FLOPs a cycle and CU, ` +
			`${scope.peak_percent}% of peak` : "");
	byId("reason").textContent = [
		scope === fn.loops[fn.main_loop] && `The main loop: ${fn.main_loop_reason}.`,
		scope.staggered && "Its waves are staggered.",
		scope === fn && fn.loops.length > 0 && "Each loop counts once, and has its own timeline.",
	].filter(Boolean).join(" ");
}

