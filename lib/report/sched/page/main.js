// Choosing a function and a loop, searching, and showing the place that the reader goes to.

const originOf = fn => [fn.path, fn.member, fn.target].filter(Boolean).join(", ");

// Each function gets as much of its full name and origin as tells it from those named like it.
function labelFunctions() {
	const labels = [
		fn => `${fn.name} (${fn.target})`,
		fn => `${fn.signature} (${fn.target})`,
		fn => `${fn.name} (${originOf(fn)})`,
		fn => `${fn.signature} (${originOf(fn)})`,
		fn => `${fn.signature} (${originOf(fn)}) at ${hex(fn.begin)}`,
		(fn, i) => `${fn.signature} (${originOf(fn)}), number ${i + 1}`,
	];
	for (const alike of groupBy(functions, labels[0]).values()) {
		const label = labels.find(label => new Set(alike.map(label)).size === alike.length);
		alike.forEach((fn, i) => fn.label = label(fn, i) +
			(fn.findings.length ? `: ${plural(fn.findings.length, "hazard")}` : ""));
	}
}

function matchingFunctions() {
	const words = byId("filter").value.toLowerCase().split(/\s+/);
	return functions.filter(fn => {
		const text = `${fn.label} ${fn.signature} ${fn.function} ${originOf(fn)}`.toLowerCase();
		return words.every(word => text.includes(word));
	});
}

// The function that is shown is always in the list, or the list would name another.
function listFunctions() {
	const matching = new Set(matchingFunctions());
	byId("function").replaceChildren();
	functions.forEach((fn, i) => {
		if (matching.has(fn) || fn === place.fn)
			byId("function").add(new Option(fn.label, i, false, fn === place.fn));
	});
}

function notify(text) {
	byId("notice").textContent = text;
	byId("notice").hidden = !text;
}

function filterFunctions() {
	const matching = matchingFunctions();
	if (matching.length && !matching.includes(place.fn))
		go(placeOf(matching[0]));
	listFunctions();
	notify(matching.length ? "" : "No function matches the filter.");
}

function showFunction() {
	const { fn } = place;
	crossReference(fn);
	document.title = `${fn.name} - wavelint sched`;
	byId("about").textContent = `${fn.signature}: ${originOf(fn)}, ` +
		`${plural(fn.waves_per_simd, "wave")} per SIMD`;
	byId("found").textContent = "";
	listFunctions();
	byId("scope").replaceChildren(new Option(`whole function: ${plural(fn.cycles, "cycle")}`, -1));
	fn.loops.forEach((loop, i) => byId("scope").add(
		new Option((i === fn.main_loop ? "main " : "") + describeLoop(loop), i)));
	fillPanes();
	drawHazards();
}

function show({ fn, scope, picked, isLost }) {
	const before = { ...place };
	Object.assign(place, { fn, scope, picked });
	notify(isLost ? "This page does not have the place that the link names." : "");
	if (fn !== before.fn)
		showFunction();
	if (scope !== before.scope) {
		// A link that was followed by keyboard may be among what is replaced.
		const hadFocus = byId("summary").contains(document.activeElement);
		drawHeadline();
		buildTimeline();
		drawSummary();
		if (hadFocus && !byId("summary").contains(document.activeElement))
			listingPane.box.focus({ preventScroll: true });
	}
	byId("scope").value = fn.loops.indexOf(scope);
	showPickOnTimeline();
	if (byId("detail").contains(document.activeElement))
		listingPane.box.focus({ preventScroll: true });
	showDetails(timeline.slotOf.has(picked));
	if (!picked || fn !== before.fn)
		scrollToScope();
	showPickInPanes();
}

// An address in this function or, failing that, in another of its code object.
function placeAtAddress(address) {
	const fn = [place.fn, ...functions].find(
		other => originOf(other) === originOf(place.fn) && instAt(other, address));
	return fn && placeOf(fn, instAt(fn, address));
}

// Text is sought in instructions, in their rules, and in their source lines and those lines' names.
function instsWith(text) {
	return place.fn.listing.filter(inst => [
		inst.instruction, inst.line && lineName(inst), ...inst.marks.map(mark => mark.rule),
		sourceFiles.get(inst.file)?.lines.get(inst.line),
	].some(words => words?.toLowerCase().includes(text)));
}

function search(isBackward) {
	const text = byId("search").value.trim().toLowerCase();
	const matches = text ? instsWith(text) : [];
	const isAddress = /^0x[\da-f]+$/.test(text) || /^[\da-f]+$/.test(text) && !matches.length;
	const addressed = isAddress && placeAtAddress(parseInt(text, 16));
	let found = text && "not found";
	if (addressed) {
		go(addressed);
		found = `at ${hex(addressed.picked.address)}`;
	} else if (matches.length) {
		const from = place.picked?.address ?? place.scope.begin - 1;
		const next = isBackward ? firstWhere(matches, inst => inst.address >= from) - 1
			: firstWhere(matches, inst => inst.address > from);
		const index = (next + matches.length) % matches.length;
		pick(matches[index], matches.includes(place.picked) ? "step" : "jump");
		found = `${index + 1} of ${matches.length}`;
	}
	byId("found").textContent = found;
}

function followLink(event) {
	const anchor = event.target.closest("a");
	if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey)
		return;
	event.preventDefault();
	go(placeIn(anchor.hash));
	// In a narrow window the listing is far above the lists.
	listingPane.box.scrollIntoView({ block: "nearest" });
}

function listen() {
	addEventListener("place", event => show(event.detail));
	addEventListener("popstate", () => show(placeIn(location.hash)));
	addEventListener("click", followLink);
	addEventListener("keydown", event => {
		if (event.key === "/" && !event.target.matches("input[type=search]")) {
			event.preventDefault();
			byId("search").focus();
			byId("search").select();
		}
	});
	byId("filter").oninput = filterFunctions;
	byId("function").onchange = ({ target }) => go(placeOf(functions[target.value]));
	byId("scope").onchange = ({ target }) =>
		go({ fn: place.fn, scope: place.fn.loops[target.value] ?? place.fn });
	byId("search").onkeydown = event => {
		if (event.key === "Enter")
			search(event.shiftKey);
		else if (event.key === "Escape")
			listingPane.box.focus();
	};
	listenToTimeline();
	listenToPanes();
}

for (const problem of blocks("problem")) {
	const where = [problem.path, problem.member, problem.function].filter(Boolean).join(", ");
	byId("problems").append(element("li", "", `Not timed or checked in full: ${where}: ${problem.message}`));
	byId("problems").hidden = false;
}
if (functions.length) {
	byId("filter").hidden = functions.length === 1;
	labelFunctions();
	listen();
	show(placeIn(location.hash));
} else {
	document.querySelectorAll("select, main, #timeline, #timeline + *").forEach(part => part.hidden = true);
}
