import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RestCatalog;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.types.CheckCompatibility;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Runs statements on Spark. It has two Iceberg catalogs, "lake" on disk and "rest" over HTTP, and Delta as the default.
 * It prints the URL of "rest", and then answers each line of its input with one. All lines are JSON.
 */
public class Statements {
  public record Column(int id, String name, String path, String type, boolean required, String doc) {}

  public record Outcome(String error, List<String> rows, List<Column> columns) {}

  private static final String COLUMNS_OF = "COLUMNS OF ";
  private static final String ILLEGAL_STEPS_OF = "ILLEGAL STEPS OF ";
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] args) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    String catalog = RestCatalog.serve(new File("rest").getAbsoluteFile());
    SparkSession spark = start(catalog);
    answers.println(JSON.writeValueAsString(catalog));
    var lines = new BufferedReader(new InputStreamReader(System.in));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      Outcome outcome;
      try {
        outcome = run(spark, JSON.readValue(line, String.class));
      } catch (Exception e) {
        outcome = new Outcome(String.format("%.500s", e), null, null);
      }
      answers.println(JSON.writeValueAsString(outcome));
    }
    System.exit(0);
  }

  private static SparkSession start(String catalog) {
    return SparkSession.builder()
        .master("local[1]")
        .config("spark.log.level", "OFF")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.lake.type", "hadoop")
        .config("spark.sql.catalog.lake.warehouse", new File("lake").getAbsolutePath())
        .config("spark.sql.catalog.rest", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.rest.type", "rest")
        .config("spark.sql.catalog.rest.uri", catalog)
        .config("spark.sql.catalog.rest.cache-enabled", false)
        // The rest saves work that pays off only for large tables.
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.sql.adaptive.enabled", false)
        .config("spark.sql.codegen.wholeStage", false)
        .config("spark.sql.artifact.isolation.enabled", false)
        .config("spark.databricks.delta.snapshotPartitions", 1)
        .config("spark.databricks.delta.stats.collect", false)
        .config("spark.databricks.delta.properties.defaults.checkpointInterval", 1000)
        .getOrCreate();
  }

  private static Outcome run(SparkSession spark, String statement) throws Exception {
    if (statement.startsWith(ILLEGAL_STEPS_OF)) {
      return new Outcome(null, illegalSteps(Spark3Util.loadIcebergTable(spark, statement.substring(ILLEGAL_STEPS_OF.length()))), null);
    }
    if (!statement.startsWith(COLUMNS_OF)) {
      var rows = spark.sql(statement).collectAsList().stream().map(row -> String.valueOf(row.<Object>getAs(0)));
      return new Outcome(null, rows.toList(), null);
    }
    String table = statement.substring(COLUMNS_OF.length());
    var columns = new ArrayList<Column>();
    if (table.startsWith("lake.") || table.startsWith("rest.")) {
      addIceberg(columns, "", Spark3Util.loadIcebergTable(spark, table).schema().asStruct());
    } else {
      addDelta(columns, "", spark.table(table).schema());
    }
    return new Outcome(null, null, columns);
  }

  /** Lists why an Iceberg table's schema could not read the files of each earlier one. */
  private static List<String> illegalSteps(Table table) {
    var reasons = new ArrayList<String>();
    for (Schema later : table.schemas().values()) {
      for (Schema earlier : table.schemas().values()) {
        if (earlier.schemaId() < later.schemaId()) {
          reasons.addAll(CheckCompatibility.readCompatibilityErrors(withoutDefaulted(later, earlier), earlier));
        }
      }
    }
    return reasons;
  }

  /** Leaves out the new columns that have a default, of which Iceberg's check knows nothing. */
  private static Schema withoutDefaulted(Schema later, Schema earlier) {
    var ids = new HashSet<Integer>();
    for (Types.NestedField field : TypeUtil.indexById(later.asStruct()).values()) {
      if (field.initialDefault() != null && earlier.findField(field.fieldId()) == null) {
        ids.add(field.fieldId());
      }
    }
    return ids.isEmpty() ? later : TypeUtil.selectNot(later, ids);
  }

  private static void addIceberg(List<Column> columns, String prefix, Type.NestedType parent) {
    for (Types.NestedField field : parent.fields()) {
      Type type = field.type();
      String name = type.isNestedType() ? type.typeId().name().toLowerCase(Locale.ROOT) : type.toString().replace(" ", "");
      columns.add(new Column(field.fieldId(), field.name(), prefix + field.name(), name, field.isRequired(), field.doc()));
      if (type.isNestedType()) {
        addIceberg(columns, prefix + field.name() + ".", type.asNestedType());
      }
    }
  }

  private static void addDelta(List<Column> columns, String prefix, DataType parent) {
    var inside = new StructType();
    if (parent instanceof StructType struct) {
      inside = struct;
    } else if (parent instanceof ArrayType array) {
      inside = inside.add("element", array.elementType(), array.containsNull());
    } else if (parent instanceof MapType map) {
      inside = inside.add("key", map.keyType(), false).add("value", map.valueType(), map.valueContainsNull());
    }
    for (StructField field : inside.fields()) {
      String doc = field.getComment().getOrElse(() -> "");
      columns.add(new Column(0, field.name(), prefix + field.name(), field.dataType().typeName(), !field.nullable(), doc));
      addDelta(columns, prefix + field.name() + ".", field.dataType());
    }
  }
}
