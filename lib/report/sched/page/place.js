// The reader's place: a function, a loop of it or all of it, and perhaps a picked instruction.
// The address bar holds it, as #function=SYMBOL&copy=N&loop=HEADER&at=ADDRESS.

const place = { fn: null, scope: null, picked: null };
const hex = address => "0x" + address.toString(16);

function fragmentOf({ fn, scope, picked }) {
	const fields = new URLSearchParams({ function: fn.function });
	const copy = functionsBySymbol.get(fn.function).indexOf(fn);
	if (copy)
		fields.set("copy", copy + 1);
	fields.set("loop", scope === fn ? "none" : hex(scope.begin));
	if (picked)
		fields.set("at", hex(picked.address));
	return "#" + fields;
}

const placeOf = (fn, picked) => ({ fn, scope: picked ? scopeOf(fn, picked) : mainScope(fn), picked });

// The nearest place to what the fragment names. `isLost` says that the page lacks some of that.
function placeIn(fragment) {
	const fields = new URLSearchParams(fragment.slice(1));
	const fn = fields.has("function")
		? functionsBySymbol.get(fields.get("function"))?.[(fields.get("copy") ?? 1) - 1]
		: functions[0];
	if (!fn)
		return { ...placeOf(functions[0]), isLost: true };
	const picked = instAt(fn, Number(fields.get("at") ?? NaN));
	const scope = fields.get("loop") === "none" ? fn
		: fn.loops.find(loop => hex(loop.begin) === fields.get("loop"));
	const isLost = fields.has("at") && !picked || fields.has("loop") && !scope;
	return { ...placeOf(fn, picked), ...scope && { scope }, isLost };
}

// Asks the page to show another place. Back returns from a "jump", and passes over a "step".
// "glide" is a step of a held key, which browsers allow no time to record.
function go(next, how = "jump") {
	const fragment = fragmentOf(next);
	if (how !== "glide" && fragment !== location.hash)
		history[how === "jump" ? "pushState" : "replaceState"](null, "", fragment);
	dispatchEvent(new CustomEvent("place", { detail: next }));
}

