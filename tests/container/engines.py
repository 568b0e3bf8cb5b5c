"""Two ways to build the image and run it: a Docker engine, or else buildah, which needs neither daemon nor registry."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import docker

ROOT = Path(__file__).parents[2]
DOCKERFILE = "docker/Dockerfile"
TAG = "graphnas-test"
_MINIMAL_DEBIAN = ("--variant=minbase", "--include=ca-certificates", "bookworm")


class Docker:
    def __init__(self):
        self.client = docker.from_env()
        self.client.ping()

    def build(self):
        self.client.images.build(path=str(ROOT), dockerfile=DOCKERFILE, tag=TAG, buildargs={"IMAGE": TAG}, rm=True)

    def run(self, command, user=None, volumes=()):
        """Standard output. A failure raises."""
        options = {"user": user, "volumes": list(volumes), "network_disabled": True, "remove": True}
        return self.client.containers.run(TAG, command, **options).decode()


class Buildah:
    """Needs root. The base, made once, is a minimal Debian with a copy of this Python, which must be self-contained.

    GRAPHNAS_BUILDAH_FLAGS are added to `buildah build`.
    """

    BASE = "localhost/graphnas-base"

    def build(self):
        if self.BASE not in _buildah("images", "--format", "{{.Name}}").split():
            self._make_base()
        flags = ("--build-arg", f"BASE={self.BASE}", "--build-arg", f"IMAGE={TAG}")
        local = shlex.split(os.environ.get("GRAPHNAS_BUILDAH_FLAGS", ""))
        print(_buildah("build", "--pull-never", "--file", ROOT / DOCKERFILE, "--tag", TAG, *flags, *local, ROOT))

    def _make_base(self):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["debootstrap", *_MINIMAL_DEBIAN, f"{folder}/root"], check=True)
            container = _buildah("from", "scratch")
            _buildah("copy", container, f"{folder}/root", "/")
            _buildah("copy", container, Path(sys.base_prefix).resolve(), "/usr/local")
        _buildah("commit", "--rm", container, self.BASE)

    def run(self, command, user=None, volumes=()):
        entrypoint = json.loads(_buildah("inspect", "--type", "image", TAG))["OCIv1"]["config"]["Entrypoint"]
        flags = [f"--volume={volume}" for volume in volumes] + ([f"--user={user}"] if user else [])
        container = _buildah("from", "--pull-never", TAG)
        try:
            # Unlike Docker, buildah lets an image's VOLUME hide what the caller mounts there.
            for volume in volumes:
                _buildah("config", f"--volume={volume.split(':')[1]}-", container)
            return _buildah("run", *flags, container, "--", *entrypoint, *command)
        finally:
            _buildah("rm", container)


def _buildah(*words):
    environment = os.environ | {"STORAGE_DRIVER": "vfs", "BUILDAH_ISOLATION": "chroot"}
    return subprocess.check_output(["buildah", *words], env=environment, text=True).strip()
