// The data blocks of the page, and what is derived from them. The scripts are joined into one, and
// each uses only those before it. Text from the data reaches the page only as text nodes.
"use strict";

const blocks = kind => [...document.querySelectorAll("script." + kind)].map(
	block => JSON.parse(block.textContent));

const functions = blocks("function");
const sourceFiles = new Map(blocks("source").map(
	source => [source.file, { ...source, lines: new Map(source.lines) }]));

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

function groupBy(items, keyOf) {
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		if (!groups.has(key))
			groups.set(key, []);
		groups.get(key).push(item);
	}
	return groups;
}

const functionsBySymbol = groupBy(functions, fn => fn.function);
const holds = (fn, address) => fn.begin <= address && address < fn.end;
const lineKey = ({ file, line }) => `${file}:${line}`;
const mainScope = fn => fn.loops[fn.main_loop] ?? fn;
const scopeOf = (fn, item) => fn.loops[item.loop] ?? fn;

// The instruction that has a byte at `address`, if the function has.
const instAt = (fn, address) => holds(fn, address)
	? fn.listing[firstWhere(fn.listing, inst => inst.address > address) - 1] : undefined;

// Addresses cannot tell, since a loop's body may lie before its header.
function isWithin(fn, scope, item) {
	for (let loop = fn.loops[item.loop]; loop; loop = fn.loops[loop.parent])
		if (loop === scope)
			return true;
	return scope === fn;
}

// A branch's last operand counts words from the next instruction, in 16 bits with a sign.
function branchTarget({ address, instruction }) {
	const words = /^s_(?:branch|cbranch|call)\S* (?:.* )?(\d+)$/.exec(instruction)?.[1];
	return words && address + 4 + 4 * (words << 16 >> 16);
}

// Links instructions to what is said of them. Only a function that is looked at pays for it.
function crossReference(fn) {
	if (fn.lineOf)
		return;
	fn.lineOf = new Map((fn.lines ?? []).filter(line => line.line).map(
		line => [lineKey(line), Object.assign(line, { insts: [] })]));
	fn.listing.forEach((inst, index) => {
		Object.assign(inst, { index, marks: [], fenced: inst.kind === "barrier" });
		inst.sourceLine = fn.lineOf.get(lineKey(inst));
		inst.sourceLine?.insts.push(inst);
	});
	for (const mark of [...fn.findings, ...fn.advice])
		instAt(fn, mark.address)?.marks.push(mark);
	for (const { kind, address } of fn.barriers)
		if (kind !== "sched_group_barrier" && instAt(fn, address))
			instAt(fn, address).fenced = true;
}

// What to point out beside a picked instruction. What it stalls for is not the cause of a hazard,
// so it gives way to one.
function relatedTo(fn, inst) {
	const hazards = inst?.marks.filter(mark => mark.severity) ?? [];
	return {
		causes: hazards.map(hazard => instAt(fn, hazard.cause?.address)).filter(Boolean),
		awaited: hazards.length ? undefined : instAt(fn, inst?.waits_for),
	};
}

// Each wave's instructions in time. A unit serves them in the order that they issue.
function waveSlots(fn, scope) {
	const waves = (scope.timeline?.waves ?? []).map(wave => ({
		...wave,
		slots: wave.issues.map(([index, start, stall = 0, others = 0, reason]) => {
			const inst = fn.listing[index];
			const issued = start + stall + others;
			return { inst, start, stall, others, reason, issued, end: issued + inst.issue };
		}),
	}));
	const freeAt = {};
	for (const slot of waves.flatMap(wave => wave.slots).sort((a, b) => a.issued - b.issued)) {
		slot.served = Math.max(slot.issued, freeAt[slot.inst.unit] ?? -Infinity);
		freeAt[slot.inst.unit] = slot.served + (slot.inst.busy ?? 0);
	}
	return waves;
}

// The traced means of the timed path, end to end.
function measuredSlots(fn, scope) {
	const slots = [];
	let end = 0;
	for (const leg of scope.route.filter(leg => leg.loop === undefined)) {
		const indexAt = address => firstWhere(fn.listing, inst => inst.address >= address);
		for (const inst of fn.listing.slice(indexAt(leg.begin), indexAt(leg.end))) {
			if (!inst.measured)
				continue;
			const start = end;
			end += inst.measured.cycles;
			const issued = Math.max(start, end - inst.issue);
			slots.push({ inst, start, stall: issued - start, issued, end });
		}
	}
	return slots;
}

