"""The tables of `msprof op`, with the vendor's columns. One that the model lacks is NA.

A row is one block on one core. Ratios are of that block's time. As in the vendor's tables, KB and GB are
powers of 1024.
"""

from collections.abc import Callable, Iterator

from ascendsim.report.profiles import Block, Pipe, Profile

Cell = str | int | float | None
Table = list[list[Cell]]

_TIMES = "time(us) total_cycles"
_L2 = (
    "write_cache_hit write_cache_miss_allocate r0_read_cache_hit "
    "r0_read_cache_miss_allocate r1_read_cache_hit "
    "r1_read_cache_miss_allocate write_hit_rate(%) read_hit_rate(%) total_hit_rate(%)"
)

# Each file's columns after the first two, in runs that share a prefix: aic for cube cores, aiv for vector
# cores.
_COLUMNS = {
    "ArithmeticUtilization": (
        ("aic_", f"{_TIMES} cube_ratio cube_fp16_ratio cube_int8_ratio cube_fops cube_total_instr_number"),
        ("aic_", "cube_fp_instr_number cube_int_instr_number"),
        ("aiv_", f"{_TIMES} vec_ratio vec_fp32_ratio vec_fp16_ratio vec_int32_ratio vec_int16_ratio"),
        ("aiv_", "vec_misc_ratio vec_fops"),
    ),
    "L2Cache": (("aic_", f"{_TIMES} {_L2}"), ("aiv_", f"{_TIMES} {_L2}")),
    "Memory": (
        (
            "aic_",
            f"{_TIMES} l1_read_bw(GB/s) l1_write_bw(GB/s) main_mem_read_bw(GB/s) main_mem_write_bw(GB/s)",
        ),
        ("aic_", "mte1_instructions mte1_ratio mte2_instructions mte2_ratio mte3_instructions mte3_ratio"),
        (
            "aiv_",
            f"{_TIMES} ub_to_gm_bw(GB/s) gm_to_ub_bw(GB/s) main_mem_read_bw(GB/s) main_mem_write_bw(GB/s)",
        ),
        ("aiv_", "mte2_instructions mte2_ratio mte3_instructions mte3_ratio"),
        (
            "",
            "read_main_memory_datas(KB) write_main_memory_datas(KB) "
            "GM_to_L1_datas(KB) GM_to_L1_bw_usage_rate(%)",
        ),
        ("", "L1_to_GM_datas(KB)(estimate) L1_to_GM_bw_usage_rate(%)(estimate)"),
        ("", "L0C_to_L1_datas(KB) L0C_to_L1_bw_usage_rate(%) L0C_to_GM_datas(KB) L0C_to_GM_bw_usage_rate(%)"),
        ("", "GM_to_UB_datas(KB) GM_to_UB_bw_usage_rate(%) UB_to_GM_datas(KB) UB_to_GM_bw_usage_rate(%)"),
    ),
    "MemoryL0": (
        ("aic_", f"{_TIMES} l0a_read_bw(GB/s) l0a_write_bw(GB/s) l0b_read_bw(GB/s) l0b_write_bw(GB/s)"),
        ("aic_", "l0c_read_bw_cube(GB/s) l0c_write_bw_cube(GB/s)"),
        ("aiv_", _TIMES),
    ),
    "MemoryUB": (
        ("aic_", _TIMES),
        ("aiv_", f"{_TIMES} ub_read_bw_vector(GB/s) ub_write_bw_vector(GB/s)"),
        ("aiv_", "ub_read_bw_scalar(GB/s) ub_write_bw_scalar(GB/s)"),
    ),
    "PipeUtilization": (
        ("aic_", f"{_TIMES} cube_time(us) cube_ratio scalar_time(us) scalar_ratio mte1_time(us) mte1_ratio"),
        ("aic_", "mte2_time(us) mte2_ratio mte3_time(us) mte3_ratio mte3_active_bw(GB/s)"),
        ("aic_", "fixpipe_time(us) fixpipe_ratio fixpipe_active_bw(GB/s) icache_miss_rate"),
        ("aiv_", f"{_TIMES} vec_time(us) vec_ratio scalar_time(us) scalar_ratio mte2_time(us) mte2_ratio"),
        ("aiv_", "mte2_active_bw(GB/s) mte3_time(us) mte3_ratio mte3_active_bw(GB/s) icache_miss_rate"),
        ("aic_", "mte1_active_bw(GB/s) mte2_active_bw(GB/s)"),
    ),
    "ResourceConflictRatio": (
        ("aic_", f"{_TIMES} cube_wait_ratio mte1_wait_ratio mte2_wait_ratio mte3_wait_ratio"),
        ("aiv_", f"{_TIMES} vec_total_cflt_ratio vec_bankgroup_cflt_ratio vec_bank_cflt_ratio"),
        ("aiv_", "vec_resc_cflt_ratio vec_mte_cflt_ratio vec_wait_ratio mte2_wait_ratio mte3_wait_ratio"),
    ),
}
METRICS = tuple(_COLUMNS)

_PIPES: dict[str, Pipe] = {
    "cube": "M",
    "vec": "V",
    "scalar": "S",
    "mte1": "MTE1",
    "mte2": "MTE2",
    "mte3": "MTE3",
    "fixpipe": "FIX",
}
# The counter behind each column that is a share of the block's time, a bandwidth or a count.
_RATIOS = {
    "cube_fp16_ratio": "cube_half_cycles",
    "cube_int8_ratio": "cube_int8_cycles",
    "vec_fp32_ratio": "vector_float_cycles",
    "vec_fp16_ratio": "vector_half_cycles",
    "vec_int32_ratio": "vector_int32_cycles",
    "vec_int16_ratio": "vector_int16_cycles",
    "vec_misc_ratio": "vector_other_cycles",
    "vec_bankgroup_cflt_ratio": "group_conflict_cycles",
    "vec_bank_cflt_ratio": "bank_conflict_cycles",
}
_BANDWIDTHS = {
    "l1_read_bw": "l1_read",
    "l1_write_bw": "l1_written",
    "main_mem_read_bw": "gm_read",
    "main_mem_write_bw": "gm_written",
    "ub_to_gm_bw": "ub_to_gm",
    "gm_to_ub_bw": "gm_to_ub",
    "l0a_read_bw": "l0a_read",
    "l0a_write_bw": "l0a_written",
    "l0b_read_bw": "l0b_read",
    "l0b_write_bw": "l0b_written",
    "l0c_read_bw_cube": "l0c_read_by_cube",
    "l0c_write_bw_cube": "l0c_written",
    "ub_read_bw_vector": "ub_read_by_vector",
    "ub_write_bw_vector": "ub_written_by_vector",
}
_COUNTS = {
    "cube_fops": "cube_operations",
    "cube_fp_instr_number": "cube_float_instructions",
    "cube_int_instr_number": "cube_int_instructions",
    "vec_fops": "vector_operations",
    "write_cache_hit": "l2_write_hits",
    "write_cache_miss_allocate": "l2_write_misses",
}
_PATHS = ("GM_to_L1", "L1_to_GM", "L0C_to_L1", "L0C_to_GM", "GM_to_UB", "UB_to_GM")


def _share(part: float, whole: float, scale: float = 1) -> float | None:
    return scale * part / whole if whole else None


def _values(profile: Profile, block: Block, is_cube: bool) -> dict[str, Cell]:
    """By column, without its prefix."""
    cycles, microseconds = block.cycles, profile.microseconds(1)

    def bandwidth(size: float, time: float = cycles) -> float | None:
        return _share(size / 2**30, time * microseconds / 1e6)

    conflicts = block["group_conflict_cycles"] + block["bank_conflict_cycles"]
    values: dict[str, Cell] = {
        "time(us)": cycles * microseconds,
        "total_cycles": round(cycles),
        "cube_total_instr_number": round(block.instructions.get("M", 0)),
        "vec_total_cflt_ratio": _share(conflicts, cycles),
        "read_main_memory_datas(KB)": block["gm_read"] / 1024,
        "write_main_memory_datas(KB)": block["gm_written"] / 1024,
    }
    values |= {column: _share(block[counter], cycles) for column, counter in _RATIOS.items()}
    values |= {f"{column}(GB/s)": bandwidth(block[counter]) for column, counter in _BANDWIDTHS.items()}
    values |= {column: round(block[counter]) for column, counter in _COUNTS.items()}
    for name, pipe in _PIPES.items():
        busy = block.busy.get(pipe, 0.0)
        values[f"{name}_time(us)"] = busy * microseconds
        values[f"{name}_ratio"] = _share(busy, cycles)
        values[f"{name}_wait_ratio"] = _share(block.waiting.get(pipe, 0), cycles)
        values[f"{name}_instructions"] = round(block.instructions.get(pipe, 0))
        values[f"{name}_active_bw(GB/s)"] = bandwidth(block[f"{pipe.lower()}_moved"], busy)
    for path in (path for path in _PATHS if ("UB" not in path) == is_cube):
        size, ending = block[path.lower()], "(estimate)" if path == "L1_to_GM" else ""
        peak = getattr(profile.chip, f"{path.lower()}_gibps", 0)
        values[f"{path}_datas(KB){ending}"] = size / 1024
        values[f"{path}_bw_usage_rate(%){ending}"] = _share(bandwidth(size) or 0, peak, 100)
    return values | _cache_values(block)


def _cache_values(block: Block) -> dict[str, Cell]:
    """Reads are shared evenly between the two channels."""
    values: dict[str, Cell] = {}
    for column, counter in (("hit", "l2_read_hits"), ("miss_allocate", "l2_read_misses")):
        half, odd = divmod(round(block[counter]), 2)
        values |= {f"r0_read_cache_{column}": half + odd, f"r1_read_cache_{column}": half}
    for name, uses in (("read", ["read"]), ("write", ["write"]), ("total", ["read", "write"])):
        hits, misses = (sum(block[f"l2_{use}_{outcome}"] for use in uses) for outcome in ("hits", "misses"))
        values[f"{name}_hit_rate(%)"] = _share(hits, hits + misses, 100)
    return values


def metric_tables(profile: Profile, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Table]]:
    yield "OpBasicInfo", _basic_info(profile)
    blocks = sorted(profile.blocks, key=lambda block: (block.block, block.core))
    cores = [profile.all_cores[block.core] for block in blocks]
    rows = [
        (block, core, _values(profile, block, core.is_cube))
        for block, core in zip(blocks, cores, strict=True)
    ]
    for metric in filter(wanted, METRICS):
        columns = [(prefix, name) for prefix, names in _COLUMNS[metric] for name in names.split()]
        table: Table = [["block_id", "sub_block_id", *(prefix + name for prefix, name in columns)]]
        for block, core, values in rows:
            other = "aiv_" if core.is_cube else "aic_"
            cells = (None if prefix == other else values.get(name) for prefix, name in columns)
            table.append([block.block, f"{'cube' if core.is_cube else 'vector'}{core.sub_block}", *cells])
        yield metric, table


def _basic_info(profile: Profile) -> Table:
    launch, clock = profile.launch, profile.chip.clock_mhz
    vectors_per_block = 1 + max(core.sub_block for core in profile.all_cores)
    fields: dict[str, Cell] = {
        "Op Name": launch.kernel,
        "Op Type": "mix" if launch.core_type == "mixed" else launch.core_type,
        "Task Duration(us)": profile.timing.duration_us,
        "Block Dim": launch.block_dim,
        "Mix Block Dim": launch.block_dim * vectors_per_block if launch.core_type == "mixed" else None,
        "Device Id": launch.device,
        "Pid": profile.pid,
        "Current Freq": clock,
        "Rated Freq": clock,
    }
    return [list(fields), list(fields.values())]
