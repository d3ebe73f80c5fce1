static inline int innermost(global int *p)
{
	return p[1] * p[2]; // line 3
}

static inline int middle(global int *p)
{
	return innermost(p) + p[7]; // line 8
}

static __attribute__((noinline)) int first_callee(global int *p)
{
	return p[3] ^ p[4];
}

static __attribute__((noinline)) int second_callee(global int *p)
{
	return middle(p); // line 18
}

kernel void caller(global int *p, int n)
{
	p[0] = first_callee(p) + second_callee(p + n);
}
