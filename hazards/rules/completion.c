#include "hazards/rules/completion.h"

#include "analyzer/isa/decode.h"

/*
 * The results that s_delay_alu has had the wave wait for, read backward. For plain VALUs and for
 * transcendentals, 1 stands for the next one back and all before it, and NO_DELAY for none.
 */
struct delays {
	unsigned valu, trans;
};

enum {
	NO_DELAY = 7,
	DELAY_BITS = 3,
	LAST_VALU_DEP = 4,  /* the codes from 1 are VALU_DEP_1 and so on */
	LAST_TRANS_DEP = 7, /* and the next three TRANS32_DEP_1 and so on */
	FARTHEST_DELAYED = 6,
	/* The path has both delays, and above them the instructions that have issued. */
	ISSUED_SHIFT = 2 * DELAY_BITS,
	PLAIN_LATENCY = 5 /* cycles in wave32, as in LLVM's scheduling model */
};

static void add_delay(struct delays *delays, unsigned code)
{
	if (code && code <= LAST_VALU_DEP && code < delays->valu)
		delays->valu = code;
	if (code > LAST_VALU_DEP && code <= LAST_TRANS_DEP && code - LAST_VALU_DEP < delays->trans)
		delays->trans = code - LAST_VALU_DEP;
}

/* An s_delay_alu holds up the next instruction, and one more at the distance that it gives. */
static void add_delays_of(const struct wl_code *code, const struct wl_inst *inst,
			  struct delays *delays)
{
	for (ptrdiff_t back = 1; back <= FARTHEST_DELAYED && back <= inst - code->insts; back++) {
		if (inst[-back].op != WL_OP_S_DELAY_ALU)
			continue;
		unsigned fields = (unsigned)wl_field(inst - back, WL_FIELD_SIMM16, 0);
		if (back == 1)
			add_delay(delays, fields & 15);
		if (back == 1 + (fields >> 4 & 7))
			add_delay(delays, fields >> 7 & 15);
		return;
	}
}

static struct delays delays_so_far(const struct wl_pair *pair)
{
	if (pair->path)
		return (struct delays){ pair->path & NO_DELAY,
					pair->path >> DELAY_BITS & NO_DELAY };
	struct delays delays = { NO_DELAY, NO_DELAY };
	add_delays_of(pair->code, pair->second, &delays);
	return delays;
}

int wl_follow_completion(const struct wl_pair *pair)
{
	unsigned issued = pair->path >> ISSUED_SHIFT;
	issued += issued < PLAIN_LATENCY && pair->first->op != WL_OP_S_DELAY_ALU;
	struct delays delays = delays_so_far(pair);
	unsigned *own = pair->first->classes & WL_TRANS ? &delays.trans : &delays.valu;
	if (pair->first->classes & WL_VALU && *own > 1 && *own != NO_DELAY)
		--*own;
	add_delays_of(pair->code, pair->first, &delays);
	return (int)(delays.valu | delays.trans << DELAY_BITS | issued << ISSUED_SHIFT);
}

static bool has_plain_latency(const struct wl_pair *pair)
{
	enum wl_op op = pair->first->op;
	bool multiplies =
		op == WL_OP_V_MUL_LO_U32 || op == WL_OP_V_MUL_HI_U32 || op == WL_OP_V_MUL_HI_I32;
	return !multiplies && pair->first_operand->count == 1 &&
	       !(pair->first->classes & (WL_TRANS | WL_F64 | WL_DPP | WL_PERMLANE));
}

void wl_excuse_if_complete(struct wl_pair *pair)
{
	struct delays delays = delays_so_far(pair);
	if ((pair->first->classes & WL_TRANS ? delays.trans : delays.valu) == 1)
		wl_excuse(pair, "an s_delay_alu waits for it");
	else if (has_plain_latency(pair) && (pair->path >> ISSUED_SHIFT) + 1 >= PLAIN_LATENCY)
		wl_excuse(pair, "the instructions between them take as long as the result");
}
