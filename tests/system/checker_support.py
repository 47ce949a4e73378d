"""Small kernels for the checker. Each gets `out` and `in`, of 256 ints with in[i] == i, and runs in groups of 64."""
HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
CL2 = "-cl-std=CL2.0"
START = "kernel void k(global int *out, global const int *in) {\n  int g = get_global_id(0), l = get_local_id(0);\n"
MEMORY = {"out": {"type": "int", "count": 256, "init": {"fill": 0}},
          "in": {"type": "int", "count": 256, "init": {"range": [0, 1]}}}
LAUNCH = {"kernel": "k", "global": [256], "local": [64], "args": ["out", "in"]}


def source_of(body, before=""):
    return f"{before}\n{START}  {body}\n}}\n"


def kernel_case(make_case, body, before="", options="", values=None, **host):
    """`values` gives the right out[g] for each g."""
    out = {"values": [values(g) for g in range(256)]} if values else {"fill": 0}
    host = {"memory": MEMORY, "steps": [LAUNCH], "program": {"source": "kernel.cl", "options": options}, **host}
    return make_case(kernel=source_of(body, before), expected={"memory": {"out": out}}, **host)


def check(clrepro, case, *arguments):
    document = clrepro.json("run", case, "--device", "checker", *arguments)
    assert len(document.get("runs", [])) == 1, document
    return document["runs"][0]


def found(run):
    return [(finding["rule"], finding["weight"], finding.get("line")) for finding in run["check"]["findings"]]


def marked_line(source):
    return next(number for number, line in enumerate(source.splitlines(), 1) if "// here" in line)
