import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.util.ReflectionUtils;

/** Prints SequenceFiles as Hadoop reads them: the file, the key and the value on each line. */
public class ReadSeq {
  public static void main(String[] files) throws Exception {
    var conf = new Configuration();
    var out = new PrintStream(System.out, false, StandardCharsets.UTF_8);
    for (var file : files) {
      try (var reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(file)))) {
        var key = (Writable) ReflectionUtils.newInstance(reader.getKeyClass(), conf);
        var value = (Writable) ReflectionUtils.newInstance(reader.getValueClass(), conf);
        while (reader.next(key, value)) {
          out.println(file + "\t" + key + "\t" + (value instanceof MapWritable map ? new TreeMap<>(map) : value));
        }
      }
    }
    out.flush();
  }
}
