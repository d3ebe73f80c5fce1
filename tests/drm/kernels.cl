// A kernel for each thing that a dispatch has to set up. Each can be checked by its output.

static uint item(void)
{
	return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
	       __builtin_amdgcn_workitem_id_x();
}

// Buffers and numbers. It works in place, so a second dispatch changes the result.
kernel void axpy(global float *y, global const float *x, float a, uint n)
{
	uint i = item();
	if (i < n)
		y[i] += a * x[i];
}

// Workgroup and work-item IDs in three dimensions, for a grid of 2,3,2 and a block of 8,4,2.
__attribute__((reqd_work_group_size(8, 4, 2))) kernel void identify(global uint *out)
{
	uint group = (__builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workgroup_id_y()) * 2 +
		     __builtin_amdgcn_workgroup_id_x();
	uint i = group * 64 + __builtin_amdgcn_workitem_id_z() * 32 +
		 __builtin_amdgcn_workitem_id_y() * 8 + __builtin_amdgcn_workitem_id_x();
	out[i] = i + 1;
}

// Copies the dispatch packet's sizes, and the hidden arguments that describe the grid.
kernel void describe(global uint *out)
{
	constant uint *packet = __builtin_amdgcn_dispatch_ptr();
	constant uint *hidden = __builtin_amdgcn_implicitarg_ptr();
	for (int i = 0; i < 6; i++) {
		out[i] = packet[i];
		out[6 + i] = hidden[i];
	}
	out[12] = hidden[16];
}

// Static and dynamic LDS, shared by the waves of a block of 128.
kernel void reverse(global uint *data, local uint *dynamic)
{
	local uint fixed[130];
	uint lane = __builtin_amdgcn_workitem_id_x();
	fixed[lane] = data[item()];
	dynamic[lane] = lane;
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
	data[item()] = fixed[127 - lane] + 1000 * dynamic[127 - lane];
}

// Scratch.
kernel void spill(global uint *out, uint step)
{
	volatile uint own[40];
	uint i = item();
	for (uint k = 0; k < 40; k++)
		own[k] = i * 100 + k;
	out[i] = own[(i * step) & 31];
}

struct parameters {
	char offset;
	global int *out;
	short scale;
};

// A struct with padding and a pointer in it.
kernel void unpack(struct parameters parameters, long last)
{
	parameters.out[item()] = (int)item() * parameters.scale + parameters.offset + (int)last;
}

// Relocations: pointers that the loader must fill in.
constant uint evens[] = { 0x600d0000, 2, 4, 6 };
constant uint odds[] = { 0x600d0001, 3, 5, 7 };
constant uint *constant tables[] = { evens, odds };

kernel void look_up(global uint *out)
{
	out[item()] = tables[item() & 1][item() >> 1 & 3];
}

// A call, and a stack of no fixed size.
__attribute__((noinline)) static uint sum_below(uint n)
{
	volatile private uint *terms = __builtin_alloca(4 * n + 4);
	uint sum = 0;
	for (uint i = 0; i < n; i++)
		terms[i] = i;
	for (uint i = 0; i < n; i++)
		sum += terms[i];
	return sum;
}

kernel void reserve(global uint *out)
{
	out[item()] = sum_below(item() & 7);
}

// Reads the pointer that printf and assert would use.
kernel void call_host(global ulong *out)
{
	*out = ((constant ulong *)__builtin_amdgcn_implicitarg_ptr())[10];
}
