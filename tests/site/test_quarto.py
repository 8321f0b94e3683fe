"""Finding Quarto. Downloads are stood in for, and the real cache is only read."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
import rattler
from processes import script, stand_in_quarto
from support import FLORIDA, run

import analysis
from analysis.report.site import build, pinned_quarto
from analysis.report.site.quarto import Quarto, find_quarto, run_in_place


@pytest.fixture
def fetches(tmp_path, monkeypatch):
    """The packages asked for by each download into an empty cache. Each installs one small program."""
    asked = []

    async def solve(_channels, specs, **_):
        asked.append(specs)
        return [spec.split("==") for spec in specs]

    async def install(records, prefix, **_):
        (prefix / "conda-meta").mkdir()
        for name, version in records:
            content = script(prefix / "bin" / name, "exit 0").read_bytes()
            entry = {"_path": f"bin/{name}", "path_type": "hardlink", "size_in_bytes": len(content)}
            entry["sha256"] = hashlib.sha256(content).hexdigest()
            record = {"name": name, "version": version, "paths_data": {"paths": [entry]}}
            (prefix / "conda-meta" / f"{name}.json").write_text(json.dumps(record))

    monkeypatch.delenv("SKEPTIC_QUARTO", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    monkeypatch.setattr(rattler.Subdir, "current", lambda: "linux-64")
    return asked


def render_nothing(folder):
    with find_quarto().rendering(folder):
        pass


def test_a_whole_cache_is_fetched_once_with_its_tools_pinned(fetches, tmp_path):
    render_nothing(tmp_path)
    render_nothing(tmp_path)
    assert [[spec.split("==")[0] for spec in specs] for specs in fetches] == [["quarto", "dart-sass", "esbuild"]]


@pytest.mark.parametrize("name", ["bin/quarto", "bin/esbuild", "conda-meta/quarto.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("#")], ids=["deleted", "cut short"])
def test_a_damaged_cache_is_fetched_again(fetches, tmp_path, name, damage):
    file = pinned_quarto.installed() / name
    content = file.read_bytes()
    damage(file)
    render_nothing(tmp_path)
    assert (len(fetches), file.read_bytes()) == (2, content)


@pytest.mark.parametrize("damage", [lambda path: script(path, "exit 1"), lambda path: path.chmod(0o644)])
def test_damage_that_keeps_the_size_is_found_once_quarto_fails(fetches, tmp_path, damage):
    damage(pinned_quarto.installed() / "bin" / "quarto")
    with pytest.raises(analysis.SkepticError, match=r"is damaged.* Run again"):
        render_nothing(tmp_path)
    render_nothing(tmp_path)
    assert len(fetches) == 2


def test_arm_linux_is_told_that_there_is_no_package(fetches, monkeypatch):
    monkeypatch.setattr(rattler.Subdir, "current", lambda: "linux-aarch64")
    with pytest.raises(analysis.SkepticError, match=r"no Quarto .* linux-aarch64.* SKEPTIC_QUARTO") as caught:
        find_quarto()
    assert "connection" not in str(caught.value)


@pytest.mark.parametrize(("version", "said"), [("1.8.27", "is Quarto 1.8.27"), ("hello", "gave no version")])
def test_an_unfit_quarto_of_the_users_own_is_refused_before_the_data_are_read(tmp_path, monkeypatch, version, said):
    monkeypatch.setenv("SKEPTIC_QUARTO", str(stand_in_quarto(tmp_path, "exit 1", version)))
    monkeypatch.setattr("analysis.cases.read.readers.read_bytes", lambda *_: pytest.fail("the cases were read"))
    result = run("render", FLORIDA, "--out", tmp_path / "out")
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize("version", ["1.9.0", "1.10.3", "2.0.1"])
def test_a_later_quarto_is_accepted(tmp_path, monkeypatch, version):
    monkeypatch.setenv("SKEPTIC_QUARTO", own := str(stand_in_quarto(tmp_path, "exit 1", version)))
    assert find_quarto().command == [own]


def test_on_windows_quarto_is_waited_for_and_gets_its_arguments_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("SKEPTIC_QUARTO", str(stand_in_quarto(tmp_path, 'echo "$#" > "$1"; exit 7')))
    monkeypatch.setattr("analysis.report.site.quarto.sys", type("Windows", (), vars(sys) | {"platform": "win32"}))
    monkeypatch.setattr("os.execve", lambda *_: pytest.fail("execve splits arguments on Windows"))
    with pytest.raises(SystemExit) as stopped:
        run_in_place([str(tmp_path / "my file")])
    assert (stopped.value.code, (tmp_path / "my file").read_text()) == (7, "1\n")


@pytest.mark.parametrize("typst_folder", ["bin", "Library/bin"])
def test_the_windows_layout_and_command_run_this_systems_programs(tmp_path, monkeypatch, typst_folder):
    real, prefix = pinned_quarto.installed(), tmp_path / "Jane Doe"
    links = {f"Library/bin/{tool}.exe": real / "bin" / tool for tool in ("deno", "pandoc", "sass", "esbuild")}
    links |= {f"{typst_folder}/typst.exe": real / "bin" / "typst", "Library/bin/quarto.js": real / "bin" / "quarto.js"}
    links |= {"Library/share": real / "share", "Library/lib/deno_dom.dll": next(real.glob("lib/deno_dom.*"))}
    for name, target in links.items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).symlink_to(target)
    command, variables = pinned_quarto.launcher(prefix, windows=True)
    assert variables["DENO_DOM_PLUGIN"] == str(prefix / "Library" / "lib" / "deno_dom.dll")
    environment = find_quarto().environment | variables
    said = subprocess.run([*command, "typst", "--version"], env=environment, capture_output=True, text=True, check=True)
    assert said.stderr.startswith("typst ")
    if typst_folder == "Library/bin":
        monkeypatch.setattr(build, "find_quarto", lambda: Quarto(command, environment))
        out = analysis.render(FLORIDA.parents[1] / "flowers" / "study.yml", tmp_path / "out")
        assert all((out / name).stat().st_size for name in ("index.html", "report.pdf"))
