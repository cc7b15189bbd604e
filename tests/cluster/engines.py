"""Real HDFS, YARN, Spark and an S3 server on this machine, for the tests and the benchmark."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.fs
import pyspark
from support import ROOT, hadoop_class_path

JAVA = [
    "java",
    "-XX:TieredStopAtLevel=1",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-exports=java.base/sun.net.dns=ALL-UNNAMED",
    "--add-exports=java.base/sun.net.util=ALL-UNNAMED",
]
SPARK_HOME = Path(pyspark.__file__).parent


def wait_for(condition, what, seconds=180, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return found


def kill_tree(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()


def check_only_loopback():
    interfaces = [name for _, name in socket.if_nameindex() if psutil.net_if_addrs().get(name)]
    assert interfaces == ["lo"], "these servers listen on fixed ports: run this through `scripts/test --cluster`"


def as_another_user():
    """What to put before a command so that it runs as `daemon`, who may read anything but write only its own files."""
    if Path("/proc/self/uid_map").read_text().split()[-1] == "1":
        # This namespace has one user. The command can only be given another name there.
        return ["unshare", "--map-user=1"]
    # Without the last option, asking whether a file may be read would get "no", although it may.
    may_read = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search", "--securebits=+no_setuid_fixup"]
    return ["setpriv", "--reuid=1", "--regid=1", "--clear-groups", *may_read]


class Daemons:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def start(self, name, command, env):
        with (self.folder / f"{name}.log").open("w") as log:
            process = psutil.Popen(command, cwd=self.folder, env=env, stdin=subprocess.PIPE, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def log(self, name):
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            kill_tree(process)
            process.wait()


class Spark(Daemons):
    """A standalone master and two workers of one core each, on 127.0.0.1."""

    def __init__(self, folder):
        super().__init__(folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.master = f"spark://127.0.0.1:{self.port}"
        self.options = ["--engine", "spark", "--master", self.master]
        settings = "spark.driver.host 127.0.0.1\nspark.ui.enabled false\nspark.master.rest.enabled false\n"
        (folder / "spark-defaults.conf").write_text(settings)
        self.env = {
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_CONF_DIR": str(folder),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(folder),
            "PYSPARK_PYTHON": sys.executable,
        }

    def daemon(self, name, kind, *args):
        command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1", *args]
        return self.start(name, command, os.environ | self.env)

    def add_worker(self):
        name = f"worker{len(self.processes)}"
        self.daemon(name, "worker.Worker", "--cores", "1", "--work-dir", self.folder / name, self.master)
        wait_for(lambda: "Successfully registered" in self.log(name), name)

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self.daemon("master", "master.Master", "--port", str(self.port))
            wait_for(lambda: "ALIVE" in self.log("master"), "Spark's master")
            self.add_worker()
            self.add_worker()
            undo.pop_all()
        return self


class Hadoop(Daemons):
    """HDFS and YARN, run by another user than the tests, so that a task has no rights of its own on HDFS.

    Maven's jars come without Hadoop's shell scripts, so `mapred` here only picks the main class.
    """

    options = ["--engine", "hadoop", "--memory", "256M"]

    def __enter__(self):
        check_only_loopback()
        conf, script = self.folder / "conf", self.folder / "bin/mapred"
        properties = subprocess.run(["java", "-XshowSettings:properties", "-version"], capture_output=True, text=True)
        java_home = properties.stderr.split("java.home = ")[1].splitlines()[0]
        self.env = {"HADOOP_HOME": str(self.folder), "HADOOP_CONF_DIR": str(conf), "JAVA_HOME": java_home}
        self.java = [*JAVA, "-cp", f"{conf}:{hadoop_class_path()}"]
        script.parent.mkdir()
        script.write_text(
            '#!/bin/sh\n[ "$1" = job ] && main=mapred.JobClient || main=streaming.HadoopStreaming\nshift\n'
            f'exec {subprocess.list2cmdline(self.java)} org.apache.hadoop.$main "$@"\n'
        )
        script.chmod(0o755)
        self.folder.chmod(0o777)
        # The name that HDFS starts under is its superuser, which the tests must be.
        servers = [*self.java, "-DHADOOP_USER_NAME=root", ROOT / "tests/hadoop/MiniCluster.java", self.folder]
        with contextlib.ExitStack() as undo:
            undo.push(self)
            process = self.start("hadoop", [*as_another_user(), *servers], os.environ | self.env)
            wait_for(lambda: (conf / "core-site.xml").exists() or process.poll() is not None, "HDFS and YARN")
            assert process.poll() is None, self.log("hadoop")[-3000:]
            assert "Virtual memory check enabled: true" in self.log("hadoop")
            undo.pop_all()
        return self

    def shell(self, *args):
        command = [*self.java, "org.apache.hadoop.fs.FsShell", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class S3(Daemons):
    """SeaweedFS, with one bucket."""

    port, key, secret = 8333, "KEYOFTHETESTS", "secret-of-the-tests"
    env = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def __enter__(self):
        check_only_loopback()
        user = {"name": "tests", "credentials": [{"accessKey": self.key, "secretKey": self.secret}]}
        (self.folder / "users.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
        options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.", "-volume.max=100", "-master.volumeSizeLimitMB=256"]
        options += [
            "-volume.port=8380",
            "-master.raftHashicorp",
            "-master.telemetry=false",
            "-s3",
            "-s3.config=users.json",
        ]
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        self.files = pyarrow.fs.S3FileSystem(
            access_key=self.key,
            secret_key=self.secret,
            region="us-east-1",
            endpoint_override=self.env["AWS_ENDPOINT_URL"],
            allow_bucket_creation=True,
        )
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self.start("weed", ["weed", "server", *options], os.environ)
            wait_for(self.make_bucket, "SeaweedFS", 60)
            undo.pop_all()
        return self

    def make_bucket(self):
        with contextlib.suppress(OSError):
            self.files.create_dir("bucket")
            self.put("ready", b"yes")
            return True

    def put(self, key, content):
        with self.files.open_output_stream(f"bucket/{key}", compression=None) as file:
            file.write(content)
        return f"s3://bucket/{key}"

    def keys(self, folder=""):
        found = self.files.get_file_info(pyarrow.fs.FileSelector(f"bucket/{folder}", True, recursive=True))
        return sorted(file.path.removeprefix("bucket/") for file in found if file.is_file)

    def download(self, folder, target):
        for key in self.keys(folder):
            path = target / key.removeprefix(f"{folder}/")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self.files.open_input_file(f"bucket/{key}").read())
        return target
