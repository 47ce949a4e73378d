#!/usr/bin/env python3
"""Copies the licences of the conda packages that some files came from. Usage: copy-licences.py PREFIX TARGET FILE..."""
import json
import shutil
import sys
from pathlib import Path

prefix, target, *files = map(Path, sys.argv[1:])
names = {file.name for file in files}
for record in (prefix / "conda-meta").glob("*.json"):
    package = json.loads(record.read_text())
    if not names & {Path(file).name for file in package["files"]}:
        continue
    folder = target / package["name"]
    texts = Path(package["extracted_package_dir"]) / "info/licenses"
    if texts.is_dir():
        shutil.copytree(texts, folder, dirs_exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "PACKAGE.txt").write_text(
        f"{package['name']} {package['version']} from conda-forge: {package['license']}\n")
