// How things are named and linked, wherever they appear.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
	const made = document.createElement(tag);
	made.className = className;
	made.append(...children.flat(Infinity).filter(child => child || child === 0));
	return made;
}

// A real link, so that it can be copied or opened in another tab.
function link(address, ...children) {
	const picked = instAt(place.fn, address);
	const made = element(picked ? "a" : "span", "", children.length ? children : hex(address));
	if (picked)
		made.href = fragmentOf(placeOf(place.fn, picked));
	return made;
}

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const baseName = path => path.slice(path.lastIndexOf("/") + 1);
const lineName = ({ file, line }) => `${baseName(file)}:${line}`;
const lineSuffix = item => item?.line ? ` (${lineName(item)})` : "";
const classNames = item => item.classes.join("|") || "nothing";
const severityOf = mark => mark.severity ?? "note";

const describeLoop = loop => `loop at ${hex(loop.begin)}${lineSuffix(loop)}, depth ${loop.depth}: ` +
	plural(loop.cycles, "cycle");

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

const describeMeasured = ({ cycles, hits }) =>
	`measured ${Math.round(cycles)} in ${plural(hits, "hit")}`;

const mention = inst =>
	[link(inst.address), ` ${inst.instruction}${lineSuffix(inst.source ?? inst)}`];

const markTitle = mark => [element("b", severityOf(mark),
	`${mark.severity ?? "advice"}[${mark.rule}]`), ` ${mark.message}`];

// Of a hazard or a piece of advice.
function causeAndCure(mark) {
	const cure = mark.help ?? mark.fix;
	return [
		mark.cause && element("div", "", "cause: ", mention(mark.cause),
			mark.between && `; ${mark.between}`),
		cure && element("div", "", `help: ${cure}`,
			mark.cycles > 0 && ` (${plural(mark.cycles, "cycle")} at stake)`),
	];
}

