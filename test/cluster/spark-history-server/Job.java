import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs one small job, with the Spark properties given as system properties. Prints the Hadoop properties named. */
public class Job {
  public static void main(String[] hadoopKeys) {
    try (JavaSparkContext spark = new JavaSparkContext("local[1]", "small job", new SparkConf())) {
      spark.parallelize(List.of(1, 2, 3)).count();
      System.out.println("id=" + spark.sc().applicationId());
      for (String key : hadoopKeys) System.out.println(key + "=" + spark.hadoopConfiguration().get(key));
    }
  }
}
