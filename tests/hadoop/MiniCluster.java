import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Runs HDFS and YARN in the given folder until standard input ends. conf/core-site.xml appears when they are up. */
public class MiniCluster {
  public static void main(String[] args) throws Exception {
    var folder = Path.of(args[0]);
    var conf = new YarnConfiguration();
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, folder.resolve("dfs").toString());
    conf.set("dfs.replication", "1");
    var dfs = new MiniDFSCluster.Builder(conf).numDataNodes(1).nameNodePort(8020).build();
    dfs.waitActive();

    conf.set("fs.defaultFS", dfs.getURI().toString());
    conf.set("yarn.app.mapreduce.am.staging-dir", "/staging");
    conf.set("yarn.nodemanager.disk-health-checker.enable", "false");
    conf.set("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "100");
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    conf.set("yarn.scheduler.minimum-allocation-mb", "256");
    conf.set("yarn.app.mapreduce.am.resource.mb", "1536");
    conf.set("yarn.app.mapreduce.am.command-opts", "-Xmx400m -XX:TieredStopAtLevel=1");
    conf.set("mapreduce.admin.map.child.java.opts", "-XX:TieredStopAtLevel=1");
    conf.set("mapreduce.admin.reduce.child.java.opts", "-XX:TieredStopAtLevel=1");
    conf.set("mapreduce.jvm.add-opens-as-default", "true");
    // Sites set these: a sort buffer for large heaps, and YARN's checks of memory, which the test cluster would turn off.
    conf.set("mapreduce.task.io.sort.mb", "512");
    conf.set("yarn.minicluster.control-resource-monitoring", "true");
    conf.set("mapreduce.minicluster.control-resource-monitoring", "true");
    // Otherwise YARN leaves the checks to cgroups, which are not set up.
    conf.set("yarn.nodemanager.resource.memory.enforced", "false");
    conf.set("yarn.nodemanager.pmem-check-enabled", "true");
    conf.set("yarn.nodemanager.vmem-check-enabled", "true");
    conf.set("yarn.nodemanager.resource-monitor.interval-ms", "500");
    var yarn = new MiniMRYarnCluster("cipin", 1);
    yarn.init(conf);
    yarn.start();

    var draft = Files.createDirectories(folder.resolve("conf")).resolve("draft");
    try (var file = new FileOutputStream(draft.toFile())) {
      // Spark does not have the class that the test cluster puts here.
      var forClients = new YarnConfiguration(yarn.getConfig());
      forClients.set("net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.ScriptBasedMapping");
      forClients.writeXml(file);
    }
    for (var name : new String[] {"hdfs-site.xml", "yarn-site.xml", "mapred-site.xml"}) {
      Files.copy(draft, draft.resolveSibling(name));
    }
    Files.move(draft, draft.resolveSibling("core-site.xml"));
    System.in.readAllBytes();
    yarn.stop();
    Runtime.getRuntime().halt(0);
  }
}
