import json

from support import hipport, write_files

FILES = {
    f"part{index}.cu": "void f(void *p) { cudaFree(p); }\nint n = cudaOccupancyMaxActiveClusters();\n"
    for index in range(6)
}


def test_text_folds_notes_that_say_the_same_and_json_keeps_each(tmp_path):
    project = write_files(tmp_path / "project", FILES)
    checked = hipport("check", project, "--notes").stdout
    ported = hipport("port", project, "-o", tmp_path / "out", "--notes").stderr
    for text in (checked, ported):
        (line,) = (line for line in text.splitlines() if "cudaFree becomes" in line)
        assert line.endswith("part3.cu:1 and 2 more) [cuda-name]")
        assert text.count(": error: ") == len(FILES)
    findings = json.loads(hipport("check", project, "--notes", "--format", "json").stdout)["findings"]
    assert sum(item["message"] == "cudaFree becomes hipFree" for item in findings) == len(FILES)
