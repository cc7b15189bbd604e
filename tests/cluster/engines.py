"""Real HDFS, YARN and Spark on this machine, for the tests and the benchmark."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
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
    """HDFS and YARN. Maven's jars come without Hadoop's shell scripts, so `mapred` here only picks the main class."""

    options = ["--engine", "hadoop", "--memory", "256M"]

    def __enter__(self):
        interfaces = [name for _, name in socket.if_nameindex() if psutil.net_if_addrs().get(name)]
        assert interfaces == ["lo"], "MapReduce listens on every address: run this through `scripts/test --cluster`"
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
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self.start(
                "hadoop", [*self.java, ROOT / "tests/hadoop/MiniCluster.java", self.folder], os.environ | self.env
            )
            wait_for((conf / "core-site.xml").exists, "HDFS and YARN")
            assert "Virtual memory check enabled: true" in self.log("hadoop")
            undo.pop_all()
        return self

    def shell(self, *args):
        command = [*self.java, "org.apache.hadoop.fs.FsShell", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout
