import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.*;

/**
 * The term_vectors example on Hadoop's local runner: TermVectors TOKENS OUTPUT THREADS.
 *
 * <p>Each line is a document's number, its title's tokens and its body's, between tabs. Reading tokens that cipin
 * has cut keeps them the same, and spares this job the decoding and the analysis that the example pays for.
 */
public class TermVectors {
  public static class Token implements Writable {
    long document;
    int weight;

    public void write(DataOutput out) throws IOException {
      WritableUtils.writeVLong(out, document);
      WritableUtils.writeVInt(out, weight);
    }

    public void readFields(DataInput in) throws IOException {
      document = WritableUtils.readVLong(in);
      weight = WritableUtils.readVInt(in);
    }
  }

  public static class Seen extends GenericWritable {
    @SuppressWarnings("unchecked")
    private static final Class<? extends Writable>[] TYPES = new Class[] {Token.class, ByteWritable.class};

    protected Class<? extends Writable>[] getTypes() {
      return TYPES;
    }
  }

  public static class Tokens extends Mapper<LongWritable, Text, Text, Seen> {
    final Text term = new Text();
    final Token token = new Token();
    final Seen asToken = new Seen(), asMark = new Seen();

    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      var cells = line.toString().split("\t", -1);
      var marked = new HashSet<String>();
      token.document = Long.parseLong(cells[0]);
      asToken.set(token);
      asMark.set(new ByteWritable());
      for (int field = 1; field <= 2; field++) {
        token.weight = 3 - field;
        for (var words = new StringTokenizer(cells[field], " "); words.hasMoreTokens(); ) {
          var word = words.nextToken();
          term.set(word);
          if (marked.add(word)) context.write(term, asMark);
          context.write(term, asToken);
        }
      }
    }
  }

  public static class Vectors extends Reducer<Text, Seen, Text, MapWritable> {
    MultipleOutputs<Text, MapWritable> outputs;

    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    protected void reduce(Text term, Iterable<Seen> values, Context context) throws IOException, InterruptedException {
      var tfs = new HashMap<Long, Integer>();
      long documents = 0;
      for (var value : values) {
        if (value.get() instanceof Token token) tfs.merge(token.document, token.weight, Integer::sum);
        else documents++;
      }
      var vector = new MapWritable();
      tfs.forEach((document, tf) -> vector.put(new LongWritable(document), new IntWritable(tf)));
      context.write(term, vector);
      outputs.write("df", term, new LongWritable(documents), "df/part");
    }

    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }

  public static void main(String[] args) throws Exception {
    var conf = new Configuration();
    conf.set("mapreduce.local.map.tasks.maximum", args[2]);
    conf.set("mapreduce.local.reduce.tasks.maximum", args[2]);
    conf.set("mapreduce.client.completion.pollinterval", "100");
    conf.set("hadoop.tmp.dir", args[1] + ".tmp");
    var job = Job.getInstance(conf);
    job.setMapperClass(Tokens.class);
    job.setReducerClass(Vectors.class);
    job.setNumReduceTasks(Integer.parseInt(args[2]));
    job.setMapOutputValueClass(Seen.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(MapWritable.class);
    job.setOutputFormatClass(SequenceFileOutputFormat.class);
    MultipleOutputs.addNamedOutput(job, "df", TextOutputFormat.class, Text.class, LongWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}
