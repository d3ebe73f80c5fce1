// y = A * x for gfx90a, with 8-bit integers packed four to a word. A work-item computes one row.
//
// A chain of DOT instructions may pass its sum along with no delay, but any other reader of the
// sum must keep three wait states away. The compiler sees to that, so this kernel is clean.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void matvec_i8(global const int4 *a, global const int4 *x, global float *y, uint quads,
		      float scale)
{
	uint row = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
	int sum = 0;
	for (uint i = 0; i < quads; i++) {
		int4 left = a[row * quads + i];
		int4 right = x[i];
		sum = __builtin_amdgcn_sdot4(left.x, right.x, sum, false);
		sum = __builtin_amdgcn_sdot4(left.y, right.y, sum, false);
		sum = __builtin_amdgcn_sdot4(left.z, right.z, sum, false);
		sum = __builtin_amdgcn_sdot4(left.w, right.w, sum, false);
	}
	y[row] = scale * sum;
}
