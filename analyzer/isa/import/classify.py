"""What an operation is, where LLVM's flags do not say so: mostly it shows in the name."""

import re
from functools import cache

# Attributes that hold for every operation whose name matches.
BY_NAME = {
    "accvgpr": r"v_accvgpr_.*",
    "async": r".*_async_.*",
    "barrier": r"s_barrier.*|s_wakeup_barrier|s_get_barrier_state",
    "branch": r"s_branch|s_call_b64|s_cbranch_(?!.*(fork|join)).*|s_subvector_loop_.*",
    "bvh": r"image_bvh.*",
    "cache_control": r"(?!v_).*(_inv|_wb|prefetch|_discard|_atc_probe).*",
    "call": r"s_call_b64|s_swappc_b64",
    "cmpx": r"v_cmpx_.*",
    "compare": r"v_cmpx?_.*",
    "conditional": r"s_cbranch_.*|s_subvector_loop_.*",
    "end": r"s_endpgm.*|s_code_end",
    "f64": r"v_.*f64.*",
    "fp8_inputs": r"v_.*_(fp8|bf8)",
    "gds": r"ds_(gws_.*|ordered_count|.*_gs_reg_rtn)",
    "jump": r"s_(setpc|swappc|add_pc|rfe).*|s_cbranch_.*(fork|join)",
    "lds_dma": r".*_(load_lds|store_lds|to_lds|from_lds).*",
    "mfma": r"v_(mfma|smfmac)_(?!ld_scale).*",
    "movrel": r".*_(movrel|swaprel).*",
    "packed": r"v_pk_.*",
    "permlane": r"v_permlane.*",
    "sampler": r"image_(sample|gather4|msaa_load|get_lod).*",
    "sends_message": r"s_(sendmsg.*|get_barrier_state|barrier_(signal_isfirst|leave))",
    "sets_context": r"s_(setreg|set_gpr_idx|set_vgpr_msb|getpc).*",
    "sparse": r"v_(smfmac|swmmac)_.*",
    "wait": r"s_wait(cnt.*|_.*)",
    "wmma": r"v_(wmma|swmmac)_(?!ld_scale).*",
    "atomic": r"(?!ds_).*_atomic_.*|ds_(?!read|load|write|gws|nop|swizzle|b?permute|param|dir).*",
    "float_atomic": r"(.*_atomic|ds)_(?!read|load|write).*(_b?f\d\d|_flt|(?<=_)f(min|max|cmp).*)|"
                    r".*_atomic_f(min|max|cmpswap).*",
    "load": r"(?!v_|l?ds_(param|direct)).*_load(_.*)?|ds_read.*|image_(sample|gather4|get_).*",
    "swizzle": r"ds_swizzle_b32",
    "store": r"(?!s_wait).*_store(_.*)?|ds_write.*|tensor_save",
    "conditional_move": r"s_cmovk?_.*",
    "compare_swap": r".*cmpswap.*",
    "prefetch": r"s_(buffer_)?prefetch_.*",
    "mix": r"v_(mad|fma)_mix.*",
    "formats": r".*_f8f6f4",
    "tensor": r"tensor_.*",
    "typed": r"tbuffer_.*",
    "low": r".*_(mixlo_.*|(load|read).*_d16|load_format_d16_x)",
    "high": r".*_(mixhi_.*|d16_hi(_x)?)",
}

# How the 16-bit immediate of a scalar instruction is spelled, if not as a plain number.
IMMEDIATES = {
    r"s_waitcnt": "waitcnt", r"s_waitcnt_depctr": "depctr", r"s_delay_alu": "delay",
    r"s_[sg]etreg_.*": "hwreg", r"s_sendmsg.*": "message", r"s_set_gpr_idx_(on|mode)": "gpr_idx",
    r"s_version": "version", r"s_endpgm": "optional", r"s_wait_event": "hex",
}


@cache
def attributes_by_name(operation: str) -> list[str]:
    return [name for name, pattern in BY_NAME.items() if re.fullmatch(pattern, operation)]


def immediate_style(operation: str) -> str | None:
    return next((style for pattern, style in IMMEDIATES.items()
                 if re.fullmatch(pattern, operation)), None)


def narrow_access_bytes(operation: str) -> int | None:
    """Where a load or store moves less than its registers hold."""
    if "_tr" in operation:
        return None
    if re.search(r"byte|_[biu]8(_|$)", operation):
        return 1
    return 2 if re.search(r"short|_[biu]16(_|$)", operation) else None


def mfma_passes(mnemonic: str, cdna3: bool) -> int:
    """From "Dependency resolution" in AMD's CDNA manuals, and LLVM 22's SISchedule.td."""
    rows = int(re.findall(r"(\d+)x", mnemonic)[0])
    if "f64" in mnemonic:
        return 4 if rows == 4 else 8
    slow = not cdna3 or re.search(r"_f32$|_[24]b_", mnemonic)
    return 2 if rows == 4 else rows // (2 if slow else 4)


def wmma_passes(mnemonic: str, layout: str) -> int:
    """From AMD's matrix instruction calculator; for gfx12.5, from LLVM 22's SISchedule.td."""
    inputs = mnemonic.rsplit("_", 1)[1]
    slow = {"gfx11": "f16 bf16 iu8", "gfx12": "f16 bf16", "gfx1250": "iu8 f32 f64"}[layout]
    return (4 if layout == "gfx11" else 2) * (2 if inputs in slow.split() else 1)


def image_address(operation: str) -> str:
    """The parts of an image instruction's address, in the order of its registers."""
    words = operation.split("_")
    parts = [part for word, part in (("o", "offset"), ("b", "bias"), ("c", "compare"))
             if word in words]
    if {"d", "cd"} & set(words):
        parts.append("gradients16" if "g16" in words else "gradients")
    if "resinfo" not in words:
        parts.append("coordinates")
    if {"l", "cl", "mip", "resinfo"} & set(words):
        parts.append("level")
    return ",".join(parts)
