"""show on many bundles."""
import shutil
import zipfile

from support import KERNEL

RENAMED = "// Mine.\n__kernel void doubled(__global const int* a, __global int* out)\n" \
          "{ out[get_global_id(0)] = 2*a[get_global_id(0)]; }"
WRONG = "wrong@read,if=const"


def test_inbox_is_listed_and_grouped_without_a_driver(clrepro, make_case, faulty_icd, tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()

    def pack(name, orders, **changes):
        clrepro("pack", make_case(**changes), "--icd", faulty_icd(orders), "-o", inbox / f"{name}.zip", code=0)

    other = KERNEL.replace("2 * in[get_global_id(0)]", "in[get_global_id(0)] << 1")
    pack("wrong-a", WRONG, title="<script>alert(1)</script>")
    pack("wrong-b", WRONG, kernel=RENAMED, steps=[{"kernel": "doubled", "global": [16], "args": ["in", "out"]}])
    pack("wrong-other", WRONG, kernel=other)
    pack("crash-a", "abort@launch,if=twice,say=Assertion `x' failed.")
    pack("crash-b", "abort@launch,if=twice,say=Assertion `x' failed.", kernel=other)
    pack("crash-other", "abort@launch,if=twice,say=Assertion `y' failed.")
    (inbox / "torn.zip").write_bytes((inbox / "wrong-a.zip").read_bytes()[:500])
    with zipfile.ZipFile(inbox / "crash-a.zip") as bundle:
        bundle.extractall(inbox / "unzipped")
    for driver in tmp_path.glob("driver-*"):
        shutil.rmtree(driver)

    found = clrepro.json("show", "inbox", code=0)
    assert [[name.split("/")[0] for name in group["bundles"]] for group in found["groups"]] == [
        ["crash-a.zip", "crash-b.zip", "unzipped"], ["wrong-a.zip", "wrong-b.zip"]]
    assert "same signature" in found["groups"][0]["reasons"][0] and "same kernel" in found["groups"][1]["reasons"][0]
    by_name = {bundle["name"]: bundle for bundle in found["bundles"]}
    assert by_name["wrong-other.zip"]["signature"] == by_name["wrong-a.zip"]["signature"]
    assert [by_name["wrong-other.zip"][key] for key in ("title", "outcome", "verdict", "group")] == [
        "Doubles sixteen numbers", "mismatch", None, None]
    assert "cut short" in by_name["torn.zip"]["error"]
    assert "8 bundles, with 2 groups of likely duplicates; 1 could not be read" in clrepro("show", "inbox").stdout
    page = clrepro("show", inbox / "wrong-a.zip", inbox / "wrong-b.zip", "--format", "html", code=0).stdout
    assert "&lt;script&gt;alert" in page and "<script>alert" not in page
    assert "name one bundle" in clrepro("show", "inbox", "--format", "markdown", code=2).stderr
