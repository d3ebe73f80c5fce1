// A DOT instruction in inline assembly, for gfx90a. The compiler cannot see what is inside, so it
// leaves out the wait states that it adds in dot.cl, and the conversion reads the sum too early.
static int dot4(int left, int right)
{
	int sum;
	__asm__("v_dot4_i32_i8 %0, %1, %2, 0" : "=v"(sum) : "v"(left), "v"(right));
	return sum;
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void scaled_dot_i8(global const int *a, global const int *b, global float *y, float scale)
{
	uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
	y[i] = scale * dot4(a[i], b[i]);
}
