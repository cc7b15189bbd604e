import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The twin of the seq_speed example: SeqSpeed WORDS FILE CODEC. It prints its second round, when the JIT is warm. */
public class SeqSpeed {
  public static void main(String[] args) throws Exception {
    var words = Arrays.stream(Files.readString(java.nio.file.Path.of(args[0])).strip().split("\\s+")).map(Text::new).toList();
    var conf = new Configuration();
    // The raw file system keeps no checksums, and neither does cipin's writer.
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    conf.setInt("io.file.buffer.size", 128 << 10);
    var path = new Path(args[1]);
    var compression = args[2].equals("none")
        ? Writer.compression(CompressionType.NONE)
        : Writer.compression(CompressionType.BLOCK, new CompressionCodecFactory(conf).getCodecByName(args[2]));
    var line = "";
    for (int round = 0; round < 2; round++) {
      var number = new LongWritable();
      long start = System.nanoTime();
      try (var writer = SequenceFile.createWriter(
          conf, Writer.file(path), Writer.keyClass(Text.class), Writer.valueClass(LongWritable.class), compression)) {
        for (var word : words) {
          writer.append(word, number);
          number.set(number.get() + 1);
        }
      }
      long written = System.nanoTime(), sum = 0;
      try (var reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(path))) {
        for (var word = new Text(); reader.next(word, number); ) sum += word.getLength() + number.get();
      }
      line = (written - start) / 1e9 + " " + (System.nanoTime() - written) / 1e9 + " " + sum;
    }
    System.out.println(line);
  }
}
