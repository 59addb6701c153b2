"""Generated NEFF files and system traces, in the real layouts. Nothing in them was compiled or measured."""
import gzip
import hashlib
import io
import json
import struct
import tarfile

ENGINES = ("PE", "Pool", "DVE", "Activation", "SP", "DMA")
RUNNING, SUBMIT = 7, 4  # types of event
BEGIN, END, INSTANT = 1, 2, 3


def varint(number):
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes([*out, number])


def field(number, value):
    """One protobuf field: a varint for an int, else a string or a message."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def attributes(number, **values):
    return b"".join(field(number, field(1, key) + field(2, str(value))) for key, value in values.items())


def uuid_of(name):
    return hashlib.sha256(str(name).encode()).digest()[:16]


def debug_member(lines, without_line=0):
    """`lines` maps (file, line) to a number of instructions. The paths come after the instructions, as in real ones."""
    paths = sorted({file for file, _ in lines})
    return b"".join([*(field(3, field(1, 9) + attributes(7, op="generated", kernel_file=paths.index(file),
                                                         kernel_line=line)) * count
                       for (file, line), count in lines.items()),
                     field(3, field(1, 9) + attributes(7, op="generated")) * without_line,
                     *(field(5, path) for path in paths)])


def members(lines, without_line=0, inputs=((16, 1560, 128),), outputs=((16, 1560, 128),), cores=1):
    """A NEFF's members by name, with the instructions dealt out among its engines."""
    shapes = [*inputs, *outputs * cores]
    signature = {f"input{at}": {"id": at, "dtype": "bfloat16", "shape": shape} for at, shape in enumerate(inputs)}
    found = {
        "info.json": json.dumps({"tool_version": "2.27.0.0+generated"}),
        "neff.json": json.dumps({
            "metadata": {"signatures": {"default": {"inputs": signature, "outputs": {}}}},
            "nodes": [{"output_names": [f"output{at}" for at in range(len(outputs))] * cores}],
            "heads": [[0, at, 0] for at in range(len(outputs) * cores)],
            "attrs": {"shape": ["list_shape", shapes], "dltype": ["list_str", ["bfloat16"] * len(shapes)]}}),
        "kelf-0.json": json.dumps({"target": "cayman"})}
    for at, engine in enumerate(ENGINES):
        dealt = {place: len(range(at, count, len(ENGINES))) for place, count in lines.items() if count > at}
        found[f"sg00/debug_info_backend_{engine}.dbg"] = debug_member(dealt, 0 if at else without_line)
    return found


def pack(name, contents, version=2, cores=1, padded=False, gzipped=True):
    """The header and the archive. `padded` is as compiler 2.23 writes them."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for path, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(path)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    data = gzip.compress(archive.getvalue(), 1, mtime=0) if gzipped else archive.getvalue()
    data += bytes(-len(data) % 10240 if padded else 0)
    header = bytearray(1024)
    struct.pack_into("<QQQ", header, 0, version, len(header), len(data))
    struct.pack_into("16s11s", header, 204, uuid_of(name), b"module.neff")
    struct.pack_into("<I", header, 552, cores)
    return bytes(header) + data


def neff(name, lines, **options):
    """`name` decides its uuid."""
    return pack(name, members(lines, **options), cores=options.get("cores", 1))


def trace_info(models):
    """`models` maps a model's number to the name of its NEFF."""
    def table(name, entries):
        return field(10, field(1, name) + b"".join(field(2, field(1, key) + field(2, text)) for key, text in entries))
    return (table("ntrace_inspect_type", [(SUBMIT, "nrt_model_submit"), (RUNNING, "nc_exec_running")]) +
            table("system_trace", [(model, f"module.neff_{uuid_of(name).hex()}") for model, name in models.items()]))


def event(time, kind, phase, span, **values):
    record = field(2, time) + field(7, kind) + attributes(12, **values) + field(14, phase) + field(15, span)
    return struct.pack("<I", len(record)) + record


def trace_events(executions, cores=1):
    """Yields ntrace.pb in pieces, for (model, microseconds) pairs. With two cores, each reports every execution."""
    time = 1_700_000_000 * 10**9
    for number, (model, microseconds) in enumerate(executions):
        spans, end = range(number * cores + 1, (number + 1) * cores + 1), time + round(microseconds * 1000)
        yield b"".join([event(time - 50, SUBMIT, INSTANT, 0, exec_id=number, model_id=model, nc_idx=0),
                        *(event(time, RUNNING, BEGIN, span, exec_id=number, nc_idx=0) for span in spans),
                        *(event(end, RUNNING, END, span) for span in spans)])
        time = end + 5000
