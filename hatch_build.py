"""Compiles the default pipeline's kernels during installation, so that the first document need not wait for Numba."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Kernels(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        # An editable install reads Numba's usual cache, beside the source.
        cache = {} if version == "editable" else {"NUMBA_CACHE_DIR": self._folder.name}
        command = [sys.executable, "-B", "-c", "from tagwright import Tagger; Tagger().warm_up()"]
        if subprocess.run(command, cwd=Path(self.root, "worker"), env=os.environ | cache).returncode:
            self.app.display_warning("The kernels were not compiled now, so they will be on first use.")
        for path in Path(self._folder.name).rglob("*.nb[ic]"):
            build_data["force_include"][str(path)] = f"tagwright/shipped/kernels/{path.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
